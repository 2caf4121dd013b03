/** What a job did, as values. */
@NullMarked
package dev.divvy.report;

import org.jspecify.annotations.NullMarked;
