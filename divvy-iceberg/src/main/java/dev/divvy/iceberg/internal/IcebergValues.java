package dev.divvy.iceberg.internal;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/** The way between Divvy's values and those that Iceberg's metadata holds. */
final class IcebergValues {
  private IcebergValues() {}

  static Object toDivvy(Type type, Object value) {
    return switch (type.typeId()) {
      case LONG -> ((Number) value).longValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case STRING -> value.toString();
      case DATE -> DateTimeUtil.dateFromDays((Integer) value);
      case TIME -> DateTimeUtil.timeFromMicros((Long) value);
      case TIMESTAMP ->
          inZone(
              DateTimeUtil.timestampFromMicros((Long) value),
              ((Types.TimestampType) type).shouldAdjustToUTC());
      case TIMESTAMP_NANO ->
          inZone(
              DateTimeUtil.timestampFromNanos((Long) value),
              ((Types.TimestampNanoType) type).shouldAdjustToUTC());
      case FIXED, BINARY -> ByteBuffers.toByteArray((ByteBuffer) value);
      default -> value;
    };
  }

  private static Object inZone(LocalDateTime time, boolean isMoment) {
    return isMoment ? time.toInstant(ZoneOffset.UTC) : time;
  }

  static Object toIceberg(Type type, Object value) {
    return switch (type.typeId()) {
      case DATE -> DateTimeUtil.daysFromDate((LocalDate) value);
      case TIME -> DateTimeUtil.microsFromTime((LocalTime) value);
      case TIMESTAMP -> DateTimeUtil.microsFromTimestamp(inUtc(value));
      case TIMESTAMP_NANO -> DateTimeUtil.nanosFromTimestamp(inUtc(value));
      case FIXED, BINARY -> ByteBuffer.wrap((byte[]) value);
      default -> value;
    };
  }

  private static LocalDateTime inUtc(Object time) {
    return time instanceof Instant moment
        ? LocalDateTime.ofInstant(moment, ZoneOffset.UTC)
        : (LocalDateTime) time;
  }
}
