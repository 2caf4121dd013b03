/** Packs a release from what the other modules have built. */
@NullMarked
package dev.divvy.release;

import org.jspecify.annotations.NullMarked;
