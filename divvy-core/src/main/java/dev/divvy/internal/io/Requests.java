package dev.divvy.internal.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Asks a storage many things: all at once of an object store, and one by one of any other. */
public final class Requests {
  private static final int MAX_AT_ONCE = 32;

  public interface Request<T, R> {
    R ask(T subject) throws IOException;
  }

  private Requests() {}

  /**
   * The answer about each subject. All requests have ended by the time that it returns or throws.
   */
  public static <T, R> Map<T, R> all(FileIO storage, Collection<T> subjects, Request<T, R> request)
      throws IOException {
    Map<T, R> answers = new ConcurrentHashMap<>();
    Queue<T> left = new ConcurrentLinkedQueue<>(subjects);
    List<BackgroundTask> helpers = new ArrayList<>();
    while (storage instanceof ObjectStore
        && helpers.size() < Math.min(MAX_AT_ONCE, subjects.size())) {
      helpers.add(BackgroundTask.start(() -> answer(left, request, answers)));
    }
    BackgroundTask.awaitAll(helpers);
    answer(left, request, answers);
    return answers;
  }

  private static <T, R> void answer(Queue<T> left, Request<T, R> request, Map<T, R> answers)
      throws IOException {
    try {
      for (T subject = left.poll(); subject != null; subject = left.poll()) {
        answers.put(subject, request.ask(subject));
      }
    } finally {
      left.clear();
    }
  }
}
