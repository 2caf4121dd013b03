package dev.divvy.avro;

import static org.assertj.core.api.Assertions.assertThat;

import dev.divvy.table.ReadOptions;
import dev.divvy.table.Table;
import dev.divvy.table.type.Column;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Avro's types are in a table, and what a table's are in Avro. */
class AvroTypesTest extends AvroFixture {
  private static final String DEBEZIUM =
      """
      {'type':'record','name':'Envelope','namespace':'shop.orders','connect.name':'shop.orders.Envelope','fields':[
       {'name':'before','default':null,'type':['null',{'type':'record','name':'Value','connect.name':'shop.orders.Value','fields':[
         {'name':'id','type':{'type':'int','connect.default':0},'default':0},
         {'name':'made','type':{'type':'long','connect.name':'io.debezium.time.MicroTimestamp'}},
         {'name':'price','type':{'type':'bytes','scale':2,'precision':64,'logicalType':'decimal'}},
         {'name':'state','type':['string','null'],'default':'new'}@]}]},
       {'name':'after','type':['null','Value'],'default':null},
       {'name':'op','type':'string','doc':'What happened.'}]}""";

  private static final String CHANGE =
      "{'before':null,'op':'c','after':{'shop.orders.Value':{'id':1,'made':5,'price':'\\u0004\\u001a','state':{'string':'new'}@}}}";

  @Test
  void aNewTypeIsInTheNamespaceOfItsRecord() throws IOException {
    String id = "00000000-0000-0000-0000-000000000001";
    put(
        "in.avro",
        schema(
            "{'type':'record','name':'shop.Order','fields':[{'name':'a','type':'string'},{'name':'b','type':'string'}]}"),
        "{'a':'%s','b':'%s'}".formatted(id, id));

    Table.read(
            divvy,
            path("in.avro"),
            ReadOptions.defaults().schema(dev.divvy.table.Schema.parse("a uuid, b uuid")))
        .write()
        .save(path("out.avro"));

    assertThat(schemaOf("out.avro").getFields())
        .extracting(field -> field.schema().getFullName())
        .containsExactly("shop.Uuid", "shop.Uuid");
  }

  @Test
  void logicalTypesAreTheirValues() throws IOException {
    put(
        "in.avro",
        record(
            """
            {'name':'d','type':{'type':'int','logicalType':'date'}},
            {'name':'t','type':{'type':'int','logicalType':'time-millis'}},
            {'name':'ms','type':{'type':'long','logicalType':'timestamp-millis'}},
            {'name':'ns','type':{'type':'long','logicalType':'local-timestamp-nanos'}},
            {'name':'dec','type':{'type':'fixed','name':'F','size':2,'logicalType':'decimal','precision':4,'scale':2}},
            {'name':'odd','type':{'type':'long','logicalType':'date'}}"""),
        "{'d':-1,'t':1500,'ms':-1,'ns':1,'dec':'\\u00ff\\u00fe','odd':7}");

    open("in.avro").write().parquet(path("out.parquet"));
    open("out.parquet").write().save(path("back.avro"));

    for (String name : List.of("in.avro", "out.parquet", "back.avro")) {
      assertThat(json(open(name)))
          .containsExactly(
              "{'d':'1969-12-31','t':'00:00:01.5','ms':'1969-12-31T23:59:59.999Z','ns':'1970-01-01T00:00:00.000000001','dec':-0.02,'odd':7}");
    }
  }

  @Test
  void unionsAreAsInSpark() throws IOException {
    put(
        "in.avro",
        record(
            "{'name':'n','type':['long','null','int']},{'name':'x','type':['float','double']},{'name':'u','type':['null','int','string']}"),
        "{'n':{'int':1},'x':{'float':0.5},'u':{'string':'a'}}",
        "{'n':null,'x':{'double':0.1},'u':null}");

    open("in.avro").sortBy("n").write().save(path("sorted"));

    assertThat(open("in.avro").schema().columns())
        .map(Column::toString)
        .containsExactly("n long", "x double", "u struct<member_int int, member_string string>");
    assertThat(json(open("in.avro")))
        .containsExactly(
            "{'n':1,'x':0.5,'u':{'member_int':null,'member_string':'a'}}",
            "{'n':null,'x':0.1,'u':null}");
    assertThat(rows("sorted")).isEqualTo(rows("in.avro"));
  }

  @Test
  void valuesThatAreNoRecordsAndRecordsWithoutFieldsAreKept() throws IOException {
    put("words.avro", schema("'string'"), "'b'", "'a'");
    put(
        "marks.avro",
        record("{'name':'m','type':['null',{'type':'record','name':'M','fields':[]}]}"),
        "{'m':{'M':{}}}",
        "{'m':null}");

    open("words.avro").sortBy("value").write().save(path("sorted"));
    open("marks.avro").filter(row -> true).write().save(path("same"));

    assertThat(rows("sorted")).containsExactly("a", "b");
    assertThat(rows("same")).isEqualTo(rows("marks.avro"));
  }

  @Test
  void aSchemaThatDriftsKeepsItsNamesDocsAndDefaults() throws IOException {
    Schema newer =
        schema(DEBEZIUM.replace("@", ",{'name':'note','type':['null','string'],'default':null}"));
    put("in/1.avro", schema(DEBEZIUM.replace("@", "")), CHANGE.replace("@", ""));
    put("in/2.avro", newer, CHANGE.replace("@", ",'note':{'string':'hi'}"));

    assertRefused(() -> open("in").count(), "before.note", "unionByName");
    openByName("in").coalesce(1).write().save(path("all.avro"));

    assertThat(meta("all.avro", "avro.schema")).isEqualTo(newer.toString());
    assertThat(json(open("all.avro").select("after")))
        .containsExactly(
            "{'after':{'id':1,'made':5,'price':10.50,'state':'new','note':null}}",
            "{'after':{'id':1,'made':5,'price':10.50,'state':'new','note':'hi'}}");
  }

  @Test
  void aTypeThatChangesInOnlyOnePlaceGetsAnotherName() throws IOException {
    put("in.avro", schema(DEBEZIUM.replace("@", "")), CHANGE.replace("@", ""));
    ReadOptions typed =
        ReadOptions.defaults()
            .schema(dev.divvy.table.Schema.parse("after.made timestamp(epoch_us)"));

    Table.read(divvy, path("in.avro"), typed).write().save(path("out.avro"));

    assertThat(schemaOf("out.avro").getField("after").schema().getTypes().get(1).getFullName())
        .isEqualTo("shop.orders.Value_2");
    assertThat(json(open("out.avro")).get(0)).contains("'made':'1970-01-01T00:00:00.000005Z'");
  }

  @Test
  void enumsAndUnionsGrow() throws IOException {
    String fields =
        "{'name':'e','type':{'type':'enum','name':'E','symbols':[%s]}},{'name':'u','type':['int','string'%s]}";
    put("in/1.avro", record(fields.formatted("'A','B'", "")), "{'e':'B','u':{'int':1}}");
    put(
        "in/2.avro",
        record(fields.formatted("'C','A'", ",'boolean'")),
        "{'e':'C','u':{'boolean':true}}");

    openByName("in").coalesce(1).write().save(path("all.avro"));

    assertThat(rows("all.avro")).isEqualTo(rows("in"));
    assertThat(schemaOf("all.avro"))
        .isEqualTo(record(fields.formatted("'A','B','C'", ",'boolean'")));
  }

  @Test
  void textBecomesOptionalFields() throws IOException {
    Files.writeString(root.resolve("in.jsonl"), "{\"id\":1,\"long\":{\"xs\":[1.5,null]}}\n{}\n");

    open("in.jsonl").write().save(path("out.avro"));

    assertThat(schemaOf("out.avro").getField("id").schema()).isEqualTo(schema("['null','long']"));
    assertThat(schemaOf("out.avro").getFields()).allMatch(Schema.Field::hasDefaultValue);
    assertThat(rows("out.avro")).hasSize(2).last().isEqualTo("{'id': null, 'long': null}");
    assertThat(open("out.avro").compare(open("in.jsonl"), true).difference()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      {"first name":1}            |                   | 'first name' cannot be a name
      {"p":{"2x":1}}              |                   | 'p.2x' cannot be a name
      {"v":1}{"v":"a"}            |                   | 'v' has values of any type
      {"m":{"1":2}}               | m map<int, int>   | 'm' is a map whose keys are int
      {"t":"10:00:00.000000001"}  | t time(9)         | column 't' cannot hold
      """)
  void whatAvroCannotHoldIsRefusedByColumn(String json, String declared, String fault)
      throws IOException {
    Files.writeString(root.resolve("in.jsonl"), json);
    ReadOptions options =
        declared == null
            ? ReadOptions.defaults()
            : ReadOptions.defaults().schema(dev.divvy.table.Schema.parse(declared));

    assertRefused(
        () -> Table.read(divvy, path("in.jsonl"), options).write().save(path("out.avro")), fault);
    assertThat(root.resolve("out.avro")).doesNotExist();
  }

  @Test
  void aRecursiveSchemaIsRefused() throws IOException {
    put("in.avro", record("{'name':'next','type':['null','Event']}"), "{'next':null}");

    assertRefused(() -> open("in.avro"), "in.avro", "recursive", "'next'");
  }
}
