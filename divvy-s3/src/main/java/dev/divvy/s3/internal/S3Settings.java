package dev.divvy.s3.internal;

import dev.divvy.error.BadInputException;
import dev.divvy.internal.bridge.HadoopSettings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;

/** The settings of Hadoop's S3 connector for one bucket, by their names after {@code fs.s3a.}. */
final class S3Settings {
  private static final String PREFIX = "fs.s3a.";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{env\\.(\\w+)}");

  /**
   * Without these, data would be stored or reached in another way than was meant. Others only tune
   * Hadoop's own code.
   */
  private static final Pattern NOT_KNOWN =
      Pattern.compile(
          "(bucket\\..+\\.)?(signing-algorithm|custom\\.signers|delegation\\.token\\.binding|accesspoint\\.arn|encryption\\.context|proxy\\.host|security\\.credential\\.provider\\.path)");

  private final Map<String, String> values;

  /** What takes the place of the user's login. */
  final @Nullable AwsCredentialsProvider login;

  S3Settings(Map<String, String> values) {
    this(values, null);
  }

  /** Refuses a setting that Divvy would not obey. */
  S3Settings(Map<String, String> values, @Nullable AwsCredentialsProvider login) {
    for (Map.Entry<String, String> setting : values.entrySet()) {
      if (isUnknown(setting)) {
        throw new BadInputException(
            "Divvy's S3 client cannot obey "
                + PREFIX
                + setting.getKey()
                + "; leave it out, or run on Spark with hadoop-aws");
      }
    }
    this.values = values;
    this.login = login;
  }

  static boolean areAllKnown() {
    return all().entrySet().stream().noneMatch(S3Settings::isUnknown);
  }

  private static boolean isUnknown(Map.Entry<String, String> setting) {
    String name = setting.getKey();
    return NOT_KNOWN.matcher(name).matches()
        || (name.endsWith("algorithm")
            && name.contains("encryption")
            && !setting.getValue().matches("AES256|SSE-KMS|DSSE-KMS"))
        || (name.endsWith("aws.credentials.provider")
            && !setting
                .getValue()
                .matches(
                    "(?s)\\s*((org\\.apache\\.hadoop|com\\.amazonaws|software\\.amazon)\\.[\\w.]+[\\s,]*)+"));
  }

  static S3Settings of(String bucket) {
    return new S3Settings(valuesFor(bucket));
  }

  /** What the user has set, in a map that may be changed. */
  static Map<String, String> valuesFor(String bucket) {
    Map<String, String> all = all();
    Map<String, String> own = new HashMap<>(all);
    own.keySet().removeIf(name -> name.startsWith("bucket."));
    String prefix = "bucket." + bucket + ".";
    all.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            own.put(name.substring(prefix.length()), value);
          }
        });
    return own;
  }

  private static Map<String, String> all() {
    Map<String, String> hadoop = new HashMap<>();
    HadoopSettings.files().forEach(file -> read(file, hadoop));
    hadoop.putAll(HadoopSettings.overrides());
    Map<String, String> own = new HashMap<>();
    hadoop.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX) && !value.isBlank()) {
            own.put(
                name.substring(PREFIX.length()),
                VARIABLE
                    .matcher(value.strip())
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                System.getenv().getOrDefault(found.group(1), found.group()))));
          }
        });
    return own;
  }

  private static void read(File file, Map<String, String> settings) {
    try {
      DocumentBuilderFactory parsers = DocumentBuilderFactory.newDefaultNSInstance();
      parsers.setXIncludeAware(true);
      NodeList properties =
          parsers.newDocumentBuilder().parse(file).getElementsByTagName("property");
      for (int i = 0; i < properties.getLength(); i++) {
        settings.put(
            textOf((Element) properties.item(i), "name").strip(),
            textOf((Element) properties.item(i), "value"));
      }
    } catch (ParserConfigurationException | SAXException e) {
      throw new BadInputException(
          file + " is not well-formed XML; fix it, or unset HADOOP_CONF_DIR", e);
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
  }

  private static String textOf(Element property, String tag) {
    NodeList found = property.getElementsByTagName(tag);
    return found.getLength() == 0 ? property.getAttribute(tag) : found.item(0).getTextContent();
  }

  /** The first of some names that is set. */
  Optional<String> get(String... names) {
    return Stream.of(names).map(values::get).filter(Objects::nonNull).findFirst();
  }
}
