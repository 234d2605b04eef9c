package io.nificdc.sandbox.flow;

import io.nificdc.processors.FetchTableRows;
import io.nificdc.processors.LoadRows;
import io.nificdc.processors.MergeJournal;
import io.nificdc.processors.ReadMySqlCdcStream;
import io.nificdc.processors.SetTablesForReplication;
import io.nificdc.processors.WriteJournal;
import io.nificdc.sandbox.process.Checkout;
import io.nificdc.services.DuckDbDestinationService;
import io.nificdc.services.MySqlSourceService;
import io.nificdc.services.SnowflakeDestinationService;
import io.nificdc.services.StandardTableStateStore;
import io.nificdc.services.api.DestinationService;
import io.nificdc.services.api.SourceService;
import io.nificdc.services.api.TableStateStore;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;

/** What a connector's flow consists of. Every flow definition is generated from here. */
public record FlowDescription(
        String fileName, String name, String contextPrefix, Service source, Service destination, Step reader) {
    public static final String SNAPSHOT_LOAD = "Snapshot Load";
    public static final String INCREMENTAL_LOAD = "Incremental Load";

    public static final Service STATE_STORE =
            new Service("state", "Table State Store", new StandardTableStateStore(), TableStateStore.class);
    public static final Step SET_TABLES = new Step(
            "set-tables",
            "Set Tables for Replication",
            new SetTablesForReplication(),
            "1. Finds the tables on your list and cuts each\nnew one into key ranges. It keeps watching\nfor tables that are created later.");
    public static final Step FETCH_ROWS = new Step(
            "fetch-rows",
            "Fetch Table Rows",
            new FetchTableRows(),
            "2. Reads several key ranges at once,\nwithout locks, while the source goes on\ntaking writes.");
    public static final Step LOAD_ROWS = new Step(
            "load-rows",
            "Load Rows",
            new LoadRows(),
            "3. Stores the rows in a load table.\nOnce it is whole, Merge Journal (in\nIncremental Load) publishes it at once.");
    public static final Step WRITE_JOURNAL = new Step(
            "write-journal",
            "Write Journal",
            new WriteJournal(),
            "2. Stores the changes in each table's journal.\nOnly then does the checkpoint move, so\nemptying a queue loses nothing.");
    public static final Step MERGE_JOURNAL = new Step(
            "merge-journal",
            "Merge Journal",
            new MergeJournal(),
            "3. Merges all journals in one transaction.\nIt runs on a timer, so it has no input.\nConnect its success to start your own work.\nView State: merged.position");

    private static final Service MYSQL =
            new Service("source", "MySQL Source", new MySqlSourceService(), SourceService.class);
    private static final Step READ_MYSQL = new Step(
            "reader",
            "Read MySQL CDC Stream",
            new ReadMySqlCdcStream(),
            "1. Reads the binary log from the checkpoint\nand sends one batch per changed table.\nView State: binlog.position.dml");

    public static final FlowDescription MYSQL_TO_DUCKDB = new FlowDescription(
            "mysql-to-duckdb.json",
            "MySQL to DuckDB",
            "MySQL to DuckDB",
            MYSQL,
            new Service("destination", "DuckDB Destination", new DuckDbDestinationService(), DestinationService.class),
            READ_MYSQL);

    /** Its contexts have Openflow's names. */
    public static final FlowDescription MYSQL_TO_SNOWFLAKE = new FlowDescription(
            "mysql-to-snowflake.json",
            "MySQL to Snowflake",
            "MySQL",
            MYSQL,
            new Service(
                    "destination",
                    "Snowflake Destination",
                    new SnowflakeDestinationService(),
                    DestinationService.class),
            READ_MYSQL);

    public static final List<FlowDescription> ALL = List.of(MYSQL_TO_DUCKDB, MYSQL_TO_SNOWFLAKE);

    /** NiFi matches components by id in an upgrade. Ids come from the keys, so a key never changes. */
    public record Service(
            String key, String name, ControllerService component, Class<? extends ControllerService> api) {}

    /** A processor, and the label beside it. */
    public record Step(String key, String name, Processor component, String label) {
        /** Any node of a cluster can serve a request, but a batch is tracked on the node that made it. */
        boolean sendsRequests() {
            return equals(SET_TABLES);
        }
    }

    /** The steps of {@code chain} are connected in order; those in {@code apart} stand below them. */
    record Group(String key, String name, String label, List<Step> chain, List<Step> apart) {
        List<Step> steps() {
            return Stream.concat(chain.stream(), apart.stream()).toList();
        }
    }

    /** Each property that is not a service is a parameter of the same name. */
    record Context(String name, String description, List<PropertyDescriptor> parameters) {}

    /** The same flow for another connector. Its ids stay, since NiFi matches them only within one process group. */
    public FlowDescription named(String connector) {
        return new FlowDescription(
                fileName, connector + ": " + name, connector + ": " + contextPrefix, source, destination, reader);
    }

    /** The original definition, in the checkout. */
    public Path file() {
        return Checkout.FLOW_DEFINITIONS.resolve(fileName);
    }

    List<Service> services() {
        return List.of(STATE_STORE, source, destination);
    }

    List<Group> groups() {
        return List.of(
                new Group(
                        "snapshot",
                        SNAPSHOT_LOAD,
                        "Copies the rows that each table already has.",
                        List.of(SET_TABLES, FETCH_ROWS, LOAD_ROWS),
                        List.of()),
                new Group(
                        "incremental",
                        INCREMENTAL_LOAD,
                        "Follows every change, and merges it into the copy.",
                        List.of(reader, WRITE_JOURNAL),
                        List.of(MERGE_JOURNAL)));
    }

    /** The last inherits from the others. */
    List<Context> contexts() {
        Stream<Processor> processors =
                groups().stream().flatMap(group -> group.steps().stream()).map(Step::component);
        return List.of(
                new Context(
                        contextPrefix + " Source Parameters",
                        "Where to read, and as whom.",
                        parametersOf(Stream.of(source.component))),
                new Context(
                        contextPrefix + " Destination Parameters",
                        "Where the copy is kept.",
                        parametersOf(Stream.of(destination.component))),
                new Context(
                        contextPrefix + " Ingestion Parameters",
                        "Which tables to replicate, and how.",
                        parametersOf(processors)));
    }

    public List<PropertyDescriptor> parameters() {
        return contexts().stream()
                .flatMap(context -> context.parameters.stream())
                .toList();
    }

    String instructions() {
        return """
                %s: keeps a copy of your tables equal to the source.

                1. Right-click the canvas, Parameters. Set the connection URL, the login, the destination
                and Included Table Names. (The arrow beside an inherited parameter leads to its context.)
                2. Right-click the canvas, Enable All Controller Services.
                3. Right-click the canvas, Start.

                To see each table's state: right-click, Controller Services, Table State Store, View State.
                If something is wrong, a bulletin says how to mend it: see the note icon at the top right.""".formatted(name);
    }

    private static List<PropertyDescriptor> parametersOf(Stream<? extends ConfigurableComponent> components) {
        return components
                .flatMap(component -> component.getPropertyDescriptors().stream())
                .filter(property -> property.getControllerServiceDefinition() == null)
                .distinct()
                .toList();
    }
}
