import dev.divvy.cli.Main;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;

/**
 * Writes the completion script to the file that is named. The build runs it, and does not ship it.
 */
final class Completion {
  private Completion() {}

  public static void main(String[] args) throws IOException, ReflectiveOperationException {
    // Main adds its commands in code, where picocli's own generator would not find them.
    Method commandLine = Main.class.getDeclaredMethod("commandLine", List.class);
    commandLine.setAccessible(true);
    CommandLine divvy = (CommandLine) commandLine.invoke(null, List.of());
    Files.writeString(Path.of(args[0]), AutoComplete.bash("divvy", divvy));
  }
}
