package dev.divvy.report;

/**
 * How far a stage has come.
 *
 * @param done the tasks that have finished
 * @param rows the rows that all its tasks have produced so far
 * @param bytes the size of those rows
 */
public record Progress(String stage, int done, int tasks, long rows, long bytes) {}
