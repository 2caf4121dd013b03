package dev.divvy.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.image.BufferedImage;
import java.nio.file.Files;
import java.util.Arrays;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;

/**
 * The charts, in a real terminal and a real browser. It needs {@code script} and {@code chromium}
 * on the path.
 */
class PicturesSlowIT extends ShellFixture {
  private static final int BAR_COLOUR = 0xFF2F6FB5;

  private String inTerminal(String variables, String command) throws Exception {
    return shell
        .run("TERM=xterm " + variables + " script -qec 'stty cols 80; " + command + "' /dev/null")
        .succeeded()
        .out()
        .replace("\r", "");
  }

  @Test
  void aTerminalGetsAChartAndALogDoesNot() throws Exception {
    assertThat(inTerminal("NO_COLOR=1", "divvy rebalance in -o out -n 2"))
        .doesNotContain("\033[36m")
        .contains(
            """
            before    3 csv files, 6 rows, 36 B; 0 to 5 rows per file, skew 2.50
                                  █████  5 rows
                                  █████
                      ▅▅▅▅▅ ····· █████  · is empty
            after     2 csv files, 6 rows, 32 B; 3 rows per file, skew 1.00
                      █████ █████  3 rows
            """);
    assertThat(inTerminal("NO_COLOR=", "divvy inspect in")).contains("\033[36m");
    assertThat(inTerminal("NO_COLOR=", "divvy inspect in | cat")).doesNotContain("█", "\033[36m");
  }

  @Test
  void twentyThousandFilesFitInThreeLines() throws Exception {
    for (int i = 0; i < 20_000; i++) {
      Files.writeString(
          shell.path("in/part-" + i + ".csv"), "k,v\n" + "a,1\n".repeat(i % 2 * (1 + i % 40)));
    }
    assertThat(
            inTerminal("NO_COLOR=1", "divvy inspect in --report r.html")
                .lines()
                .filter(line -> line.contains("█")))
        .hasSize(3)
        .allMatch(line -> line.length() <= 80)
        .anyMatch(line -> line.endsWith("largest first"))
        .anyMatch(line -> line.contains("·".repeat(23)));
    assertThat(Files.size(shell.path("r.html"))).isLessThan(200_000);
  }

  @Test
  void aBrowserDrawsTheBarsAndShowsNamesAsText() throws Exception {
    shell.write(
        "<img src=x>/<svg onload=f()>.csv",
        "<h1>,v\n" + "</table><script>f()</script>,1\n".repeat(9) + "b,2\n");
    shell.write("<img src=x>/2.csv", "<h1>,v\n");
    shell.run("divvy inspect '<img src=x>' --by '<h1>' --report r.html").succeeded();
    String browser =
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
            + " --disable-component-update --disable-sync --user-data-dir=profile --window-size=1000,1200"
            + " $([ $(id -u) != 0 ] || echo --no-sandbox) file://$PWD/r.html ";
    String dom = shell.run(browser + "--dump-dom").succeeded().out();
    assertThat(dom)
        .contains(
            "<td>&lt;h1&gt;=&lt;/table&gt;&lt;script&gt;f()&lt;/script&gt;</td>",
            "&lt;svg onload=f()&gt;.csv: 10 rows",
            "<code>divvy rebalance '&lt;img src=x&gt;' -o balanced --partition-by '&lt;h1&gt;'</code>")
        .doesNotContain("<script", "<img", "<svg onload", "http://", "https://")
        .containsOnlyOnce("<h1>");
    shell.run(browser + "--screenshot=r.png").succeeded();
    BufferedImage picture = ImageIO.read(shell.path("r.png").toFile());
    int[] pixels =
        picture.getRGB(0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth());
    assertThat(Arrays.stream(pixels).filter(pixel -> pixel == BAR_COLOUR).count())
        .isGreaterThan(5000);
  }
}
