package dev.divvy.internal.plan;

/**
 * The threads that have no task of their own, as one task sees them. The figures change as other
 * tasks begin and end, so they may decide who does some work and when, but never its result.
 */
public interface IdleThreads {
  /** For an engine that keeps its cores busy with tasks. */
  IdleThreads NONE =
      new IdleThreads() {
        @Override
        public int count() {
          return 0;
        }

        @Override
        public long bytes() {
          return 0;
        }

        @Override
        public void offer(Runnable work) {}
      };

  /** How many the task can expect to help it. */
  int count();

  /** The memory that the task's work for them may hold, or 0 if there are none. */
  long bytes();

  /** Lets one of them run some work. None may ever do so. */
  void offer(Runnable work);
}
