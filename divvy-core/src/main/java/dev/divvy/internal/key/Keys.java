package dev.divvy.internal.key;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hashes and compares keys by their content.
 *
 * <p>{@code hashCode} will not do. An enum's and an array's differ from one JVM to the next, and so
 * does that of a record or a list that holds one. An array is not even equal to its copy. Any other
 * class, and a record with an {@code equals} of its own, is taken at its word.
 */
public final class Keys {
  private static final long ODD = 0x9E3779B97F4A7C15L;

  /** Loaded only if there are strings or bytes to hash. */
  private static final class Text {
    static final Hasher64 HASHER = Hashing.komihash5_0();
  }

  /** The fields of a record whose equality is that of its components; otherwise nothing. */
  private static final ClassValue<Optional<List<Field>>> COMPONENTS =
      new ClassValue<>() {
        @Override
        protected Optional<List<Field>> computeValue(Class<?> type) {
          try {
            // The compiler makes the equals that it writes final, and people hardly ever do.
            if (!Modifier.isFinal(type.getMethod("equals", Object.class).getModifiers())) {
              return Optional.empty();
            }
            List<Field> fields = new ArrayList<>();
            for (RecordComponent component : type.getRecordComponents()) {
              fields.add(type.getDeclaredField(component.getName()));
            }
            return fields.stream().allMatch(Field::trySetAccessible)
                ? Optional.of(fields)
                : Optional.empty();
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  private Keys() {}

  /** What a hash partitioner divides by its count: Spark's figure wherever that is stable. */
  public static int placement(@Nullable Object key) {
    if (key instanceof Number || key instanceof String) {
      return key.hashCode();
    }
    return key == null ? 0 : (int) (hash(key) >>> 8);
  }

  /** A hash whose bits are all well mixed. */
  public static long hash(@Nullable Object key) {
    if (key instanceof Long number) {
      return mix(number);
    } else if (key instanceof String text) {
      return Text.HASHER.hashCharsToLong(text);
    } else if (key instanceof Integer number) {
      return mix(number);
    }
    return key == null ? ODD : hashOfOther(key);
  }

  private static long hashOfOther(Object key) {
    if (key instanceof Enum<?> constant) {
      return hash(constant.name());
    } else if (key instanceof Class<?> type) {
      return hash(type.getName());
    } else if (key instanceof byte[] bytes) {
      return hash(bytes, 0, bytes.length);
    } else if (key instanceof Set<?> set) {
      return mix(set.stream().mapToLong(Keys::hash).sum());
    } else if (key instanceof Map<?, ?> map) {
      return hash(map.entrySet());
    }
    List<?> parts = partsOf(key);
    if (parts == null) {
      return mix(key.hashCode());
    }
    long hash = 0;
    for (Object part : parts) {
      hash = hash * ODD + hash(part) + 1;
    }
    return mix(hash);
  }

  /** Whether two keys are one. */
  public static boolean equal(@Nullable Object a, @Nullable Object b) {
    if (Objects.equals(a, b)) {
      return true;
    } else if (a == null
        || b == null
        || !(a.getClass() == b.getClass() || (a instanceof List && b instanceof List))) {
      return false;
    } else if (a instanceof byte[] bytes) {
      return Arrays.equals(bytes, (byte[]) b);
    }
    List<?> ofA = partsOf(a);
    List<?> ofB = partsOf(b);
    if (ofA == null || ofB == null || ofA.size() != ofB.size()) {
      return false;
    }
    Iterator<?> others = ofB.iterator();
    return ofA.stream().allMatch(part -> equal(part, others.next()));
  }

  /** The parts of a key that is nothing but its parts, in order; or null. */
  private static @Nullable List<?> partsOf(Object key) {
    if (key instanceof List<?> list) {
      return list;
    } else if (key instanceof Record) {
      List<Field> fields = COMPONENTS.get(key.getClass()).orElse(null);
      return fields == null ? null : valuesOf(key, fields);
    } else if (key instanceof Map.Entry<?, ?> entry) {
      return Arrays.asList(entry.getKey(), entry.getValue());
    } else if (key instanceof Optional<?> optional) {
      return optional.stream().toList();
    } else if (key.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(key)).mapToObj(i -> Array.get(key, i)).toList();
    }
    return null;
  }

  private static List<?> valuesOf(Object record, List<Field> fields) {
    @Nullable Object[] values = new Object[fields.size()];
    try {
      for (int i = 0; i < values.length; i++) {
        values[i] = fields.get(i).get(record);
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("the fields were made accessible", e);
    }
    return Arrays.asList(values);
  }

  public static long mix(long bits) {
    long x = (bits ^ bits >>> 32) * ODD;
    x = (x ^ x >>> 29) * ODD;
    return x ^ x >>> 32;
  }

  /** The same as for an array of just these bytes. */
  public static long hash(byte[] bytes, int from, int to) {
    return Text.HASHER.hashBytesToLong(bytes, from, to - from);
  }
}
