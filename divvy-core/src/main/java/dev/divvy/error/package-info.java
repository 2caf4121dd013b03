/** The failures that callers can tell apart. Those of the machine are unchecked I/O exceptions. */
@NullMarked
package dev.divvy.error;

import org.jspecify.annotations.NullMarked;
