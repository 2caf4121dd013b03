package dev.divvy.block;

import com.esotericsoftware.kryo.kryo5.Kryo;
import com.esotericsoftware.kryo.kryo5.Serializer;
import com.esotericsoftware.kryo.kryo5.SerializerFactory.FieldSerializerFactory;
import com.esotericsoftware.kryo.kryo5.io.Input;
import com.esotericsoftware.kryo.kryo5.io.Output;
import com.esotericsoftware.kryo.kryo5.objenesis.strategy.StdInstantiatorStrategy;
import com.esotericsoftware.kryo.kryo5.serializers.ClosureSerializer;
import com.esotericsoftware.kryo.kryo5.serializers.FieldSerializer.FieldSerializerConfig;
import com.esotericsoftware.kryo.kryo5.serializers.JavaSerializer;
import com.esotericsoftware.kryo.kryo5.util.DefaultInstantiatorStrategy;
import com.esotericsoftware.kryo.kryo5.util.HashMapReferenceResolver;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Kryo, set up for whatever a user's function may return. Left to itself it cannot reach into the
 * JDK's classes, rebuild an unmodifiable collection, or honour a class's own {@code readObject}.
 */
@SuppressWarnings("rawtypes") // Kryo's own signatures are raw.
final class OpenKryo extends Kryo {
  private static final Set<Class<?>> PLAIN_COLLECTIONS =
      Set.of(
          ArrayList.class,
          java.util.LinkedList.class,
          ArrayDeque.class,
          PriorityQueue.class,
          HashSet.class,
          LinkedHashSet.class,
          TreeSet.class,
          HashMap.class,
          LinkedHashMap.class,
          TreeMap.class,
          ConcurrentHashMap.class);

  private static final Set<String> SERIALIZATION_HOOKS =
      Set.of("readObject", "readResolve", "readExternal");

  OpenKryo() {
    // References are tracked so that cycles end, and so that what rows share is written once.
    super(
        new HashMapReferenceResolver() {
          @Override
          public boolean useReferences(Class type) {
            return !isScalar(type) && !type.isEnum();
          }
        });
    setAutoReset(false);
    setRegistrationRequired(false);
    setOptimizedGenerics(false);
    setInstantiatorStrategy(new DefaultInstantiatorStrategy(new StdInstantiatorStrategy()));
    FieldSerializerConfig fields = new FieldSerializerConfig();
    fields.setIgnoreSyntheticFields(false);
    setDefaultSerializer(new FieldSerializerFactory(fields));

    register(ClosureSerializer.Closure.class, new JavaSerializer());
  }

  static boolean isScalar(Class<?> type) {
    return type == String.class
        || com.esotericsoftware.kryo.kryo5.util.Util.isWrapperClass(type)
        || type.isPrimitive();
  }

  @Override
  public Serializer getDefaultSerializer(Class type) {
    if (type.isArray() || type.isRecord() || Enum.class.isAssignableFrom(type)) {
      return super.getDefaultSerializer(type);
    }
    boolean container = Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
    if (container && !PLAIN_COLLECTIONS.contains(type)) {
      if (isFromJdk(type)
          && !Modifier.isPublic(type.getModifiers())
          && !EnumSet.class.isAssignableFrom(type)) {
        return new ViewSerializer();
      } else if (Serializable.class.isAssignableFrom(type)) {
        return new JavaSerializer();
      }
    }
    return super.getDefaultSerializer(type);
  }

  @Override
  protected Serializer newDefaultSerializer(Class type) {
    return Serializable.class.isAssignableFrom(type) && needsOwnSerialization(type)
        ? new JavaSerializer()
        : super.newDefaultSerializer(type);
  }

  private static boolean needsOwnSerialization(Class<?> type) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      if ((isFromJdk(owner) && owner != Object.class)
          || Arrays.stream(owner.getDeclaredMethods())
              .anyMatch(method -> SERIALIZATION_HOOKS.contains(method.getName()))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFromJdk(Class<?> type) {
    return type.getName().startsWith("java.");
  }

  /** The JDK's unnamed collections ({@code List.of}, a sublist) come back as equal plain ones. */
  private static final class ViewSerializer extends Serializer<Object> {
    @Override
    public void write(Kryo kryo, Output out, Object view) {
      kryo.writeClassAndObject(out, plainCopy(view));
    }

    @Override
    public Object read(Kryo kryo, Input in, Class<?> type) {
      return kryo.readClassAndObject(in);
    }

    private static Object plainCopy(Object view) {
      if (view instanceof SortedMap<?, ?> map) {
        return new TreeMap<>(map);
      } else if (view instanceof Map<?, ?> map) {
        return new LinkedHashMap<>(map);
      } else if (view instanceof SortedSet<?> set) {
        return new TreeSet<>(set);
      } else if (view instanceof Set<?> set) {
        return new LinkedHashSet<>(set);
      }
      return new ArrayList<>((Collection<?>) view);
    }
  }
}
