package dev.divvy.table.internal.format.jsonl;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.divvy.error.Message;
import dev.divvy.error.Option;
import dev.divvy.table.internal.format.text.LineEnd;
import dev.divvy.table.internal.format.text.ScanState;
import dev.divvy.table.internal.format.text.Syntax;
import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.value.JsonValues;
import dev.divvy.table.internal.vector.ColumnBatch;
import dev.divvy.table.internal.vector.Projection;
import java.io.IOException;

/** One JSON value a line, in UTF-8. */
record JsonlSyntax(LineEnd lineEnd) implements Syntax {
  @Override
  public void scan(ScanState scan) {
    byte[] bytes = scan.bytes();
    // The checker reads on until it meets a line end, so it gets only the lines that have one.
    int last = scan.limit() - 2;
    while (last >= scan.position() && bytes[last] != '\n' && bytes[last] != '\r') {
      last--;
    }
    int contentEnd = -1;
    while (scan.wantsMore()) {
      int start = scan.position();
      int checked = start < last ? JsonChecker.endOfLine(bytes, start) : -1;
      if (checked >= 0 && checked - start < MAX_RECORD_BYTES) {
        scan.take(checked, LineEnd.nextLine(bytes, checked, scan.limit()), 1, lineEnd);
        continue;
      }
      int bound = (int) Math.min(scan.limit(), (long) start + MAX_RECORD_BYTES);
      // Objects that share a line share its end too.
      contentEnd = LineEnd.next(bytes, Math.max(start, contentEnd), bound);
      if (contentEnd == bound && bound < scan.limit()) {
        scan.rejectTooLong();
        return;
      } else if (!scan.atEnd() && contentEnd >= scan.limit() - 1) {
        return;
      }
      int end = LineEnd.nextLine(bytes, contentEnd, scan.limit());
      try (JsonParser parser = JsonValues.FACTORY.createParser(bytes, start, contentEnd - start)) {
        JsonToken first = parser.nextToken();
        int firstEnd =
            first == null
                ? start
                : start + (int) parser.skipChildren().currentLocation().getByteOffset();
        JsonToken next = first == null ? null : parser.nextToken();
        if (first == null) {
          scan.skipLine(end);
        } else if (first == JsonToken.START_OBJECT && next == first) {
          scan.take(firstEnd, firstEnd, 0, lineEnd);
        } else if (next != null) {
          scan.reject(
              end, 1, Message.of("more than one JSON value is on the line; put each on its own"));
        } else {
          scan.take(contentEnd, end, 1, lineEnd);
        }
      } catch (IOException e) {
        scan.reject(end, 1, cause(e));
      }
    }
  }

  private static Message cause(IOException e) {
    String detail =
        String.valueOf(
            e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage());
    if (detail.contains("nesting depth")) {
      return Message.of(
          "the JSON nests more deeply than ",
          JsonValues.MAX_DEPTH,
          " levels, the limit; flatten it");
    } else if (detail.contains("UTF-8")) {
      return Message.of(
          "a byte is not UTF-8; name the file's encoding, as in ", Option.WINDOWS_ENCODING);
    } else if (detail.contains("end-of-input")) {
      return Message.of("the line is incomplete JSON; fix it");
    }
    return Message.of("the line is not JSON (", detail.split(": | \\(", 2)[0], "); fix it");
  }

  @Override
  public boolean isJson() {
    return true;
  }

  @Override
  public ColumnBatch decode(TextBatch batch, Projection projection) {
    return JsonColumns.decode(batch, projection);
  }

  @Override
  public TextBatch project(TextBatch batch, Projection projection) {
    return JsonColumns.project(batch, projection);
  }
}
