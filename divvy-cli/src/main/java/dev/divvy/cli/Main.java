package dev.divvy.cli;

import dev.divvy.table.internal.spi.FileFormats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Parses the arguments, runs one command, and turns whatever happened into an exit code. */
@Command(
    name = "divvy",
    mixinStandardHelpOptions = true,
    versionProvider = Main.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    description = "Compacts, converts and loads data files and tables, without changing a value.",
    footer = {
      "",
      "To start, look at your files, and then even them out:",
      "  divvy inspect events/",
      "  divvy rebalance events/ -o tidy/",
      "",
      "For hdfs://, first run: divvy --add-connector hdfs",
      "",
      "Exit codes: 0 success, 1 a check failed, 2 bad usage or input, 3 the machine",
      "failed. Run 'divvy COMMAND --help' for a command's options and examples."
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    // Finding the services opens every jar, which another core can do while the arguments are
    // parsed.
    Thread services = new Thread(FileFormats::defaultFormat);
    services.setDaemon(true);
    services.start();
    Console console = Console.standard();
    Thread main = Thread.currentThread();
    CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    // On Ctrl-C or SIGTERM, let the job stop and clear what it staged before the process ends.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  if (!exitCode.isDone()) {
                    main.interrupt();
                    exitCode.completeOnTimeout(Exit.INTERRUPTED, 60, TimeUnit.SECONDS).join();
                  }
                }));
    try {
      exitCode.complete(run(args, console));
    } finally {
      exitCode.complete(Exit.MACHINE);
    }
    System.exit(exitCode.join());
  }

  static int run(String[] args, Console console) {
    List<String> words = new ArrayList<>(List.of(args));
    if (words.indexOf("help") == 0) {
      Collections.rotate(words, -1);
      words.set(words.size() - 1, "--help");
    }
    try {
      if (words.equals(List.of(Help.ALL))) {
        console.result(Help.everything(commandLine(words)));
        return 0;
      }
      CommandLine.ParseResult parsed = commandLine(words).parseArgs(words.toArray(String[]::new));
      CommandLine.ParseResult last = parsed.hasSubcommand() ? parsed.subcommand() : parsed;
      CommandLine command = last.commandSpec().commandLine();
      if (parsed.isVersionHelpRequested()) {
        console.result(String.join("\n", parsed.commandSpec().version()));
        return 0;
      } else if (parsed.isUsageHelpRequested() || last.isUsageHelpRequested()) {
        console.result(
            !parsed.hasSubcommand()
                ? Help.overview(command)
                : words.contains(Help.ALL) ? Help.full(command) : Help.brief(command));
        return 0;
      } else if (!parsed.hasSubcommand()) {
        console.error(Help.overview(command));
        return Exit.BAD_INPUT;
      }
      return command.<Subcommand>getCommand().run(console);
    } catch (RuntimeException | Error e) {
      List<String> own = words.contains("--") ? words.subList(0, words.indexOf("--")) : words;
      return Exit.of(e)
          .explainedBy(own)
          .report(console, own.contains("--json"), own.contains("--verbose"));
    }
  }

  /** Has every command, unless the words name one. */
  static CommandLine commandLine(List<String> words) {
    Map<String, Supplier<Subcommand>> commands = new LinkedHashMap<>();
    commands.put("inspect", InspectCommand::new);
    commands.put("coalesce", CoalesceCommand::new);
    commands.put("repartition", RepartitionCommand::new);
    commands.put("rebalance", RebalanceCommand::new);
    commands.put("pipe", PipeCommand::new);
    commands.put("verify", VerifyCommand::new);
    commands.put("vacuum", VacuumCommand::new);
    commands.put("advise", AdviseCommand::new);
    // Reading a command's annotations is most of the start-up, so only the one in use is read.
    String first = words.isEmpty() ? "" : words.get(0);
    if (commands.containsKey(first)) {
      commands.keySet().retainAll(Set.of(first));
    }
    boolean onlyLists =
        words.size() == 1 && Set.of("-h", "--help", "-V", "--version").contains(first);
    CommandLine line = new CommandLine(new Main());
    commands.forEach(
        (name, command) ->
            line.addSubcommand(name, onlyLists ? headerOf(command.get()) : command.get()));

    return line.setCaseInsensitiveEnumValuesAllowed(true).setExpandAtFiles(false);
  }

  private static CommandLine.Model.CommandSpec headerOf(Subcommand command) {
    CommandLine.Model.CommandSpec spec = CommandLine.Model.CommandSpec.create();
    spec.usageMessage().header(command.getClass().getAnnotation(Command.class).header());
    return spec;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"divvy " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
