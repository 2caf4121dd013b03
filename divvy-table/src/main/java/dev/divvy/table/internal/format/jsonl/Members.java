package dev.divvy.table.internal.format.jsonl;

import static java.util.Objects.requireNonNull;

import dev.divvy.table.internal.format.text.TextBatch;
import dev.divvy.table.internal.value.HalfPairException;
import dev.divvy.table.internal.vector.JsonRecords;
import dev.divvy.table.internal.vector.JsonText;
import dev.divvy.table.internal.vector.MemberNames;
import java.util.Arrays;

/** The members of one record of a batch at a time, as ranges of its bytes. */
final class Members {
  final MemberNames names = new MemberNames();

  private final JsonRecords records;

  /** For each name: the row that had it last plus one, its start, and its value's start and end. */
  private int[] found = new int[64];

  private int row;
  private int count;

  Members(TextBatch batch) {
    this.records = requireNonNull(batch.asJson());
  }

  /** The number by which a member of this name is asked for. */
  int idOf(String name) {
    return withRoom(names.idOf(name));
  }

  private int withRoom(int id) {
    if (4 * id >= found.length) {
      found = Arrays.copyOf(found, 8 * id);
    }
    return id;
  }

  /** Moves to a record, and returns the position of its closing brace. */
  int read(int wanted) {
    byte[] json = records.json;
    row = wanted;
    int at = JsonText.next(json, records.objectOf(row) + 1);
    for (count = 0; json[at] != '}'; count++) {
      int value = readName(at);
      int entry = 4 * withRoom(names.id());
      int end = JsonText.end(json, value, json.length);
      found[entry] = row + 1;
      found[entry + 1] = at;
      found[entry + 2] = value;
      found[entry + 3] = end;
      at = JsonText.next(json, end);
    }
    return at;
  }

  private int readName(int at) {
    try {
      return names.read(records.json, at);
    } catch (HalfPairException e) {
      throw e.at(records.places.of(row));
    }
  }

  boolean isEmpty() {
    return count == 0;
  }

  boolean has(int id) {
    return found[4 * id] == row + 1;
  }

  int start(int id) {
    return found[4 * id + 1];
  }

  int valueStart(int id) {
    return found[4 * id + 2];
  }

  int end(int id) {
    return found[4 * id + 3];
  }
}
