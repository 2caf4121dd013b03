package dev.divvy.benchmarks;

import static java.util.stream.Collectors.joining;

import java.util.stream.IntStream;

/**
 * How DuckDB makes tables whose rows are long or wide. Every value follows from a hash of its row's
 * number, so each run gets the same data. At scale 1 each table has 300 to 400 MB, decoded, but for
 * the events.
 */
enum Shape {
  DOCUMENTS(
      80_000,
      "'https://example.org/' || word(id, -1) || '/' || id AS url, prose(id, 20 + skewed(id, -2, 5500)) AS body"),
  /** Compressing with gzip is slow for every tool. */
  FEW_DOCUMENTS(DOCUMENTS.rows / 3, DOCUMENTS.columns),
  CHATS(
      40_000,
      """
      list_transform(range(2 + draw(id, -1, 11)), lambda turn: {
        'role': ['user', 'assistant'][turn % 2 + 1],
        'content': prose(id * 16 + turn, 5 + skewed(id, turn, 1400))}) AS turns"""),
  EMBEDDINGS(120_000, "list_transform(range(768), lambda n: (unit(id, n) - 0.5)::float) AS vector"),
  /** One row in twenty is a copy of another. */
  EVENTS(
      12_000_000,
      """
      make_timestamp(1700000000000000 + id * 1000 + draw(id, 1, 1000)) AS time, draw(id, 2, 1000000) AS account,
      draw(id, 3, 100000) / 100 AS amount, md5(id::varchar) AS token, '/item/' || draw(id, 4, 5000) AS page"""),
  BLOBS(
      4_000,
      "unhex(array_to_string(list_transform(range(300 + draw(id, -1, 5000)), lambda n: sha256(id || ' ' || n)), '')) AS image"),
  FEATURES(
      100_000,
      IntStream.range(0, 1000)
          .mapToObj(
              n ->
                  (n % 4 == 0 ? "unit(id, %1$d) < 0.3" : "unit(id, %1$d)::float")
                      .concat(" AS f%1$d")
                      .formatted(n))
          .collect(joining(", ")));

  private static final int FILES = 20;

  /** Words are as uneven as in a language. Some need escaping in JSON, or are not ASCII. */
  private static final String MACROS =
      """
      CREATE MACRO draw(seed, n, below) AS (hash(seed * 8192 + n + 16) % below::ubigint)::bigint;
      CREATE MACRO unit(seed, n) AS draw(seed, n, 16777216) / 16777216;
      CREATE MACRO skewed(seed, n, most) AS pow(most, unit(seed, n))::bigint;
      CREATE MACRO spelled(rank) AS to_base(draw(rank, 0, 1::bigint << (10 + 5 * (rank % 7))), 36);
      CREATE MACRO word(seed, n) AS spelled(skewed(seed, n, 50000));
      CREATE MACRO gap(pick) AS CASE WHEN pick > 9 THEN ' ' WHEN pick > 5 THEN ', '
        WHEN pick > 2 THEN '. ' WHEN pick = 2 THEN chr(10) WHEN pick = 1 THEN ' "' ELSE chr(233) END;
      CREATE MACRO prose(seed, words) AS lower(array_to_string(
        list_transform(range(words), lambda w: word(seed, w) || gap(draw(-seed - 1, w, 80))), ''));
      """;

  private final int rows;
  private final String columns;

  Shape(int rows, String columns) {
    this.rows = rows;
    this.columns = columns;
  }

  /** The script that writes the table as files in the folder {@code out}. */
  String script(double scale, Format format) {
    long each = Math.max(1, Math.round(rows * scale / FILES));
    String table =
        "CREATE MACRO part(first) AS TABLE SELECT id, 'source ' || draw(id, -3, 40) AS source, %s FROM (SELECT %s AS id FROM range(first, first + %d) r(n));"
            .formatted(columns, this == EVENTS ? "if(n % 20 = 19, draw(n, -4, n), n)" : "n", each);
    return IntStream.range(0, FILES)
        .mapToObj(
            file ->
                "COPY (FROM part(%d)) TO 'out/part-%02d.%s' (%s)"
                    .formatted(file * each, file, format.suffix, format.duckDbOptions))
        .collect(joining(";", MACROS + table, ""));
  }
}
