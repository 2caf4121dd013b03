/** What the formats have in common. Not part of the API. */
@NullMarked
package dev.divvy.table.format;

import org.jspecify.annotations.NullMarked;
