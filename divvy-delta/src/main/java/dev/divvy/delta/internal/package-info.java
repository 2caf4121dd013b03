/** Delta Lake tables: their log is read and written here, as its protocol describes it. */
@NullMarked
package dev.divvy.delta.internal;

import org.jspecify.annotations.NullMarked;
