package dev.divvy.report;

/**
 * One bar of a picture of tasks over time.
 *
 * @param lane one core, from 0
 * @param from as a share of all the time that is shown, as {@code to} is
 * @param isMarked whether a finding is about it
 */
public record Span(int lane, double from, double to, String label, boolean isMarked) {}
