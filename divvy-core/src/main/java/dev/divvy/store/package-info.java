/** The block store: blocks stay in memory up to a budget, and go to disk beyond it. */
@NullMarked
package dev.divvy.store;

import org.jspecify.annotations.NullMarked;
