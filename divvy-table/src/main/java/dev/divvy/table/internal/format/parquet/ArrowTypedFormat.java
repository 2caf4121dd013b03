package dev.divvy.table.internal.format.parquet;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.block.Block;
import dev.divvy.internal.block.Cursor;
import dev.divvy.internal.io.InputFile;
import dev.divvy.internal.plan.Task;
import dev.divvy.table.internal.format.parquet.footer.ArrowField;
import dev.divvy.table.internal.format.parquet.footer.ArrowSchema;
import dev.divvy.table.internal.format.parquet.footer.Categories;
import dev.divvy.table.internal.format.parquet.footer.LogicalField;
import dev.divvy.table.internal.schema.EmptyFields;
import dev.divvy.table.internal.spi.FileFormat;
import dev.divvy.table.internal.spi.FormatReader;
import dev.divvy.table.internal.spi.Split;
import dev.divvy.table.internal.vector.Projection;
import dev.divvy.table.internal.vector.RowBatch;
import dev.divvy.table.internal.vector.RowRef;
import dev.divvy.table.internal.vector.ValueList;
import dev.divvy.table.internal.vector.Vector;
import dev.divvy.table.option.Compression;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * A format whose files declare their fields by an Arrow schema. Each file is taken for the Parquet
 * file that pyarrow would make of it. So the same code joins their schemas, categories and
 * metadata, and all of that carries over between the two formats.
 */
public abstract class ArrowTypedFormat extends FileFormat {
  /**
   * A file whose metadata has been read. Its leaves have the storage of {@link
   * ArrowNodes#fieldsOf}.
   */
  public interface IndexedFile extends Serializable {
    ArrowField schema();

    long rows();

    Compression compression();

    /** Each dictionary that a leaf has in turn, without nulls and without a value twice. */
    Cursor<ValueList> dictionaries(int leaf);

    /** Its rows, as a table wants them. */
    Cursor<Block<RowRef>> blocks(ParquetMapping view);
  }

  /** Opens files without reading their rows. Several threads may use it at once. */
  public interface Opener extends Serializable {
    IndexedFile open(InputFile file);
  }

  /** As {@link TypedFormat}'s. */
  protected ArrowTypedFormat(String name, List<String> suffixes, Compression compression) {
    super(name, suffixes, new Traits(false, false, true, compression));
  }

  /** An opener for the files of one request. */
  protected abstract Opener opener(ReadRequest request);

  @Override
  public final FormatReader reader(ReadRequest request) {
    return new Reader(request, asFooters(opener(request)));
  }

  @Override
  public final List<List<InputFile>> bySchema(
      ReadRequest request, BiConsumer<InputFile, BadInputException> damaged) {
    return SchemaSets.of(request, asFooters(opener(request)), null, damaged);
  }

  private static Footers.Opener asFooters(Opener opener) {
    return (footers, input, empty) -> {
      IndexedFile indexed = opener.open(input);
      ParquetSchema schema = footers.shared(ArrowNodes.schemaOf(indexed.schema()));
      footers.add(
          new OpenFile(input, schema, indexed), ArrowSchema.entriesOf(indexed.schema()), "", empty);
    };
  }

  private static final class OpenFile extends DeclaredFile {
    private final IndexedFile indexed;

    OpenFile(InputFile input, ParquetSchema schema, IndexedFile indexed) {
      super(input, schema);
      this.indexed = indexed;
    }

    @Override
    long rows() {
      return indexed.rows();
    }

    @Override
    boolean reaches(int leaf, int def) {
      int field = 0;
      while (schema.firstLeaf(field + 1) <= leaf) {
        field++;
      }
      ParquetMapping column =
          ParquetMapping.whole(schema, Map.of())
              .project(Projection.keeping(schema.columns(), field));
      try (Cursor<RowBatch> batches = indexed.blocks(column).flatMap(RowBatch::load)) {
        for (RowBatch batch = batches.next(); batch != null; batch = batches.next()) {
          List<Vector> leaves = batch.decode(Projection.all(column.schema().columns())).column(0);
          if (EmptyFields.reaches(leaves.get(leaf - schema.firstLeaf(field)), def)) {
            return true;
          }
        }
        return false;
      }
    }

    @Override
    Map<List<String>, Categories> categories(
        LogicalField root, Map<List<String>, Boolean> categoricals) {
      List<List<String>> paths = LogicalFields.leafPaths(root);
      Map<List<String>, Categories> found = new LinkedHashMap<>();
      for (int leaf = 0; leaf < paths.size(); leaf++) {
        Boolean isOrdered = categoricals.get(paths.get(leaf));
        if (isOrdered != null) {
          found.put(paths.get(leaf), categoriesOf(leaf, isOrdered));
        }
      }
      return found;
    }

    private Categories categoriesOf(int leaf, boolean isOrdered) {
      Categories all = null;
      try (Cursor<ValueList> dictionaries = indexed.dictionaries(leaf)) {
        for (ValueList values;
            (all == null || all.values() != null) && (values = dictionaries.next()) != null; ) {
          Categories own = new Categories(isOrdered, CategoryReader.toStrings(values), true);
          all = all == null ? own : all.merge(own);
        }
      }
      return all != null ? all : new Categories(isOrdered, List.of(), rows() == 0);
    }
  }

  private static final class Reader extends FooterReader {
    Reader(ReadRequest request, Footers.Opener opener) {
      super(request, opener, null);
    }

    private IndexedFile fileAt(int file) {
      return ((OpenFile) footers.files.get(file).file()).indexed;
    }

    @Override
    public Compression compression() {
      return IntStream.range(0, footers.files.size())
          .mapToObj(this::fileAt)
          .filter(indexed -> indexed.rows() > 0)
          .findFirst()
          .map(IndexedFile::compression)
          .orElse(Compression.NONE);
    }

    @Override
    public Cursor<Block<RowRef>> read(Split split, Task task) {
      return fileAt(split.file()).blocks(viewOf(split.file()));
    }
  }
}
