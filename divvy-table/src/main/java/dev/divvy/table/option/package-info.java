/** The choices that reading and writing a table offer. */
@NullMarked
package dev.divvy.table.option;

import org.jspecify.annotations.NullMarked;
