/**
 * Chooses the rows that stay, by their keys or at random, and leaves their order and their bytes.
 */
@NullMarked
package dev.divvy.table.internal.choose;

import org.jspecify.annotations.NullMarked;
