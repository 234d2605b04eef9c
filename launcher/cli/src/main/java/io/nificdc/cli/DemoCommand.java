package io.nificdc.cli;

import io.nificdc.api.model.TableId;
import io.nificdc.api.source.Source;
import io.nificdc.api.topic.Partition;
import io.nificdc.flows.DestinationKind;
import io.nificdc.flows.FlowDescription;
import io.nificdc.flows.KafkaFlowSource;
import io.nificdc.flows.SourceKind;
import io.nificdc.flows.nifi.DeployedFlow;
import io.nificdc.flows.nifi.LocalNiFi;
import io.nificdc.flows.nifi.SnowflakeCopy;
import io.nificdc.processors.TopicProperties;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.copy.DuckDbCopy;
import io.nificdc.servers.kafka.LocalKafka;
import io.nificdc.servers.kafka.OrderEvents;
import io.nificdc.servers.mongodb.LocalMongo;
import io.nificdc.servers.mysql.LocalMySql;
import io.nificdc.servers.postgresql.LocalPostgres;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.servers.source.Traffic;
import io.nificdc.standin.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.apache.commons.io.FileUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        description =
                "Replicates a small, busy shop from a real database through a real NiFi. At the end it compares source and copy, and exits 0 only if they are equal.")
final class DemoCommand implements Callable<Integer> {
    private static final Duration CATCH_UP_PATIENCE = Duration.ofMinutes(2);

    enum Shop {
        MYSQL,
        MONGODB,
        POSTGRESQL,
        KAFKA
    }

    enum Target {
        DUCKDB,
        SNOWFLAKE_STAND_IN
    }

    @Option(
            names = "--destination",
            description =
                    "duckdb, the default, or snowflake-stand-in: the real Snowflake drivers against an imitation on this machine.")
    private String destination = Target.DUCKDB.name();

    @Option(names = "--source", description = "mysql, the default, mongodb, postgresql or kafka.")
    private String sourceName = Shop.MYSQL.name();

    @Mixin
    private LiveViewOptions watching;

    @Override
    public Integer call() throws Exception {

        boolean toStandIn =
                LiveViewOptions.choice("--destination", Target.class, destination, "duckdb or snowflake-stand-in")
                        == Target.SNOWFLAKE_STAND_IN;
        Shop shop = LiveViewOptions.choice("--source", Shop.class, sourceName, "mysql, mongodb, postgresql or kafka");
        Path folder = Files.createTempDirectory("nifi-cdc-demo");
        Path file = folder.resolve("copy.duckdb");
        Path servers = folder.resolve("servers");
        watching.catchInterrupts(() -> FileUtils.deleteQuietly(servers.toFile()));
        List<Comparison> comparisons;
        try (LocalNiFi nifi =
                        new LocalNiFi(servers.resolve("nifi"), watching.choosePort(), LocalNiFi.OnStart.STAY_STOPPED);
                StandIn standIn = toStandIn ? new StandIn(servers.resolve("stand-in")) : null) {
            Copy copy = standIn == null ? new DuckDbCopy(file) : new SnowflakeCopy(standIn.parameters());
            if (standIn == null) {
                LastDemo.remember(file);
            }
            System.out.println("Starting the source");
            Path home = servers.resolve(shop.name().toLowerCase(Locale.ROOT));
            comparisons = switch (shop) {
                case MYSQL -> replicate(nifi, new LocalMySql(home), copy);
                case MONGODB -> replicate(nifi, LocalMongo.replicaSet(home, 1), copy);
                case POSTGRESQL -> replicate(nifi, new LocalPostgres(home, LocalPostgres.PACKAGE), copy);
                case KAFKA -> load(nifi, new LocalKafka(home), copy);
            };
            print(comparisons);
        }
        if (!comparisons.stream().allMatch(Comparison::isEqual)) {
            System.out.println("The copy DIFFERS from the source. The logs are in " + servers);
            return 1;
        }
        FileUtils.deleteDirectory((toStandIn ? folder : servers).toFile());
        System.out.println("The copy equals the source. "
                + (toStandIn ? "That was the stand-in, not Snowflake." : "It stays in " + file));
        return 0;
    }

    private List<Comparison> replicate(LocalNiFi nifi, LocalSource server, Copy copy) throws Exception {
        try (server;
                Source source = SourceKind.of(server).open(server.parameters())) {
            Map<String, String> parameters = new HashMap<>(server.parameters());
            parameters.put(SourceKind.of(server).regex().getName(), "shop\\..*");
            DeployedFlow flow;
            try (Traffic traffic = server.openShop()) {
                flow = watching.replicate(
                        nifi,
                        FlowDescription.between(server, copy),
                        parameters,
                        running -> new TableRows(running, source),
                        copy);
                sayStopping(traffic);
            }
            List<TableId> tables = source.catalog().tables().stream()
                    .filter(table -> table.schema().equals("shop"))
                    .sorted()
                    .toList();
            Predicate<String> end = server.endOfLog();
            Waiting.until("the copy to catch up", CATCH_UP_PATIENCE, () -> flow.isCurrent(tables, end));
            return server.compare(copy, tables);
        }
    }

    private List<Comparison> load(LocalNiFi nifi, LocalKafka kafka, Copy copy) throws Exception {
        try (kafka;
                OrderEvents orders = new OrderEvents(kafka, "orders", 3)) {
            Map<String, String> parameters = new HashMap<>(kafka.parameters());
            parameters.putAll(Map.of(
                    TopicProperties.TOPICS.getName(), orders.topic, TopicProperties.FLUSH_TIME.getName(), "1 sec"));
            DeployedFlow flow;
            try (Traffic traffic = orders.traffic()) {
                flow = watching.replicate(
                        nifi,
                        FlowDescription.of(KafkaFlowSource.KAFKA, DestinationKind.of(copy)),
                        parameters,
                        PartitionRows::new,
                        copy);
                sayStopping(traffic);
            }
            Map<Partition, Long> ends = kafka.ends(orders.topic);
            Waiting.until(
                    "the copy to catch up",
                    CATCH_UP_PATIENCE,
                    () -> LocalKafka.isLoaded(ends, flow.viewState(KafkaFlowSource.KAFKA.reader())));
            flow.stop();
            return List.of(orders.compare(copy));
        }
    }

    private static void sayStopping(Traffic traffic) {
        System.out.printf(
                Locale.ROOT, "%nStopping the traffic after %,d transactions, and comparing%n", traffic.transactions());
    }

    static void print(List<Comparison> comparisons) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("TABLE", "SOURCE", "COPY", "")));
        comparisons.forEach(table -> rows.add(List.of(
                table.table().toString(),
                Long.toString(table.sourceRows()),
                Long.toString(table.copiedRows()),
                table.isEqual() ? "equal" : "DIFFERENT")));
        TextTable.align(rows).forEach(System.out::println);
        comparisons.forEach(table -> table.differences().forEach(System.out::println));
    }
}
