/** The steps that call users' functions, and that blame them when they throw. */
@NullMarked
package dev.divvy.step;

import org.jspecify.annotations.NullMarked;
