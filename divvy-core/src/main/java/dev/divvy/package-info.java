/**
 * Divvy's API for Java objects. Start at {@link dev.divvy.Divvy}; the model is explained on {@link
 * dev.divvy.Partitioned}.
 */
@NullMarked
package dev.divvy;

import org.jspecify.annotations.NullMarked;
