/**
 * Arrow's IPC files and streams. Arrow's own classes parse the metadata. The arrays are turned into
 * Divvy's vectors and back here, a few megabytes at a time, so no memory outside the heap is
 * needed.
 */
@NullMarked
package dev.divvy.arrow.internal;

import org.jspecify.annotations.NullMarked;
