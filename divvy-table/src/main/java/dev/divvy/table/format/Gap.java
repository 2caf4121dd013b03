package dev.divvy.table.format;

import dev.divvy.block.Block;

/** Room that was reserved in an output file for rows that still lie in an input file. */
public record Gap(long position, Block<Tuple> rows) {}
