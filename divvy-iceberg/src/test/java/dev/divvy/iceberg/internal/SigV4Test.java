package dev.divvy.iceberg.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The URLs are only parsed, since no test may ask Amazon. */
class SigV4Test {
  @ParameterizedTest
  @CsvSource({
    "https://glue.eu-west-1.amazonaws.com/iceberg, sigv4, glue, eu-west-1",
    "https://glue-fips.us-gov-west-1.amazonaws.com/iceberg/, sigv4, glue, us-gov-west-1",
    "https://s3tables.cn-north-1.amazonaws.com.cn/iceberg, sigv4, s3tables, cn-north-1",
    "https://vpce-0a-b1.s3tables.us-east-2.vpce.amazonaws.com/iceberg, sigv4, s3tables, us-east-2",
    "https://glue.eu-west-1.amazonaws.com.example.org/iceberg,,,",
    "https://example.org/glue.eu-west-1.amazonaws.com,,,"
  })
  void signsForAmazonsOwnUrls(String uri, String type, String service, String region) {
    Map<String, String> properties = new HashMap<>(Map.of("uri", uri, "warehouse", "any"));
    SigV4.addDefaults(properties);
    assertThat(properties.get("rest.auth.type")).isEqualTo(type);
    assertThat(properties.get("rest.signing-name")).isEqualTo(service);
    assertThat(properties.get("rest.signing-region")).isEqualTo(region);
  }

  @Test
  void asksForTheTableBucket() {
    Map<String, String> properties = new HashMap<>(Map.of("rest.signing-name", "s3tables"));
    assertThatThrownBy(() -> SigV4.addDefaults(properties))
        .hasMessageContaining("DIVVY_CATALOG_WAREHOUSE");
  }
}
