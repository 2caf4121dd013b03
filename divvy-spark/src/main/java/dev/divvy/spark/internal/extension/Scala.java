package dev.divvy.spark.internal.extension;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import scala.Product;

/**
 * Whatever is linked differently in Scala 2.12 and 2.13. A method that takes or returns a {@code
 * Seq} cannot be called directly, since each has a type of its own for that.
 */
final class Scala {
  private Scala() {}

  /** The elements of a case class's field that is a {@code Seq}. */
  static <T> List<T> listAt(Product owner, int field, Class<T> type) {
    return listOf(owner.productElement(field), type);
  }

  static <T> List<T> listOf(Object collection, Class<T> type) {
    List<T> elements = new ArrayList<>();
    for (var each = ((scala.collection.Iterable<?>) collection).iterator(); each.hasNext(); ) {
      elements.add(type.cast(each.next()));
    }
    return elements;
  }

  static Object seqOf(List<?> elements) {
    scala.collection.immutable.List<?> seq = scala.collection.immutable.Nil$.MODULE$;
    for (int i = elements.size() - 1; i >= 0; i--) {
      seq = seq.$colon$colon(elements.get(i));
    }
    return seq;
  }

  /** Calls the one method of a type that has this name and so many parameters. */
  static Object call(Class<?> type, Object target, String name, Object... arguments) {
    return reflectively(
        () ->
            Stream.of(type.getMethods())
                .filter(each -> each.getName().equals(name))
                .filter(each -> each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow(() -> new NoSuchMethodException(name))
                .invoke(target, arguments));
  }

  /** Calls the only constructor of a case class. */
  static <T> T create(Class<T> type, Object... fields) {
    return type.cast(reflectively(() -> type.getConstructors()[0].newInstance(fields)));
  }

  private interface Reflection {
    Object call() throws ReflectiveOperationException;
  }

  private static Object reflectively(Reflection work) {
    try {
      return work.call();
    } catch (InvocationTargetException e) {
      throw Scala.<RuntimeException>unchecked(requireNonNull(e.getCause()));
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Scala has no checked exceptions, so Spark gets the one that its own code has thrown. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <E extends Throwable> E unchecked(Throwable failure) throws E {
    throw (E) failure;
  }
}
