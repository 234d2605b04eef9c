package io.nificdc.servers.mongodb;

import static java.util.stream.Collectors.joining;

import com.mongodb.ConnectionString;
import com.mongodb.MongoClientSettings;
import com.mongodb.MongoCredential;
import com.mongodb.ReadConcern;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoClient;
import com.mongodb.client.MongoClients;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.MongoDatabase;
import io.nificdc.api.model.TableId;
import io.nificdc.servers.copy.Comparison;
import io.nificdc.servers.copy.Copy;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.process.Waiting;
import io.nificdc.servers.source.LocalSource;
import io.nificdc.servers.source.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.ArrayUtils;
import org.bson.BsonDocument;
import org.bson.BsonTimestamp;
import org.bson.Document;

/** A real replica set or sharded cluster on loopback, which wants a login. */
public final class LocalMongo implements LocalSource {
    public static final String USER = "cdc";
    public static final String PACKAGE = "mongodb=8.0";
    public static final String REPLICA_SET = "rs0";

    /** The client's options go into the URI, each after an ampersand. */
    public record Setup(String condaPackage, List<String> serverOptions, String clientOptions, Clients clients) {
        private static final Clients DRIVER = LocalMongo::plainClient;

        public Setup(String condaPackage, List<String> serverOptions, String clientOptions) {
            this(condaPackage, serverOptions, clientOptions, DRIVER);
        }

        public static final Setup PLAIN = with();

        public static Setup with(String... serverOptions) {
            return new Setup(PACKAGE, List.of(serverOptions), "");
        }
    }

    private final Path folder;
    private final Setup setup;
    private final Path programs;
    private final Path keyFile;
    private final String password = UUID.randomUUID().toString();
    private final List<MongoProcess> processes = new ArrayList<>();
    private final List<MongoProcess> entrances;
    private final MongoClient admin;

    public static LocalMongo replicaSet(Path folder, int members) throws IOException, InterruptedException {
        return replicaSet(folder, members, Setup.PLAIN);
    }

    public static LocalMongo replicaSet(Path folder, int members, Setup setup)
            throws IOException, InterruptedException {
        return new LocalMongo(folder, members, 0, setup);
    }

    /** Its shards are called shard0, shard1 and so on. */
    public static LocalMongo sharded(Path folder, int shards, Setup setup) throws IOException, InterruptedException {
        return new LocalMongo(folder, 1, shards, setup);
    }

    private LocalMongo(Path folder, int members, int shards, Setup setup) throws IOException, InterruptedException {
        this.folder = Files.createDirectories(folder).toAbsolutePath();
        this.setup = setup;
        programs = Checkout.provide(setup.condaPackage).resolve("bin");
        keyFile = Files.writeString(
                Files.createTempFile(this.folder, "cluster", ".key"),
                UUID.randomUUID().toString().replace("-", ""));
        entrances = shards == 0 ? startSet(REPLICA_SET, members) : List.of(startRouter());
        try (MongoClient first = connect(entrances.getFirst(), "", "")) {
            first.getDatabase("admin").runCommand(user("root", List.of("root", "__system")));
        }
        admin = setup.clients.open(uri(), "root", password);
        for (int shard = 0; shard < shards; shard++) {
            String name = "shard" + shard;
            command(new Document(
                    "addShard",
                    name + "/" + startSet(name, 1, "--shardsvr").getFirst().address()));
        }
        createUser(USER, List.of("readAnyDatabase"));
    }

    private MongoProcess startRouter() throws IOException {
        MongoProcess router = start(
                "mongos",
                "router",
                "--configdb=config/"
                        + startSet("config", 1, "--configsvr").getFirst().address());
        router.awaitPort();
        return router;
    }

    /** The first member becomes the primary. */
    private List<MongoProcess> startSet(String name, int size, String... role) throws IOException {
        List<MongoProcess> members = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            members.add(start("mongod", name + "-" + i, ArrayUtils.add(role, "--replSet=" + name)));
        }
        members.forEach(MongoProcess::awaitPort);
        Document configuration = new Document("_id", name)
                .append("settings", new Document("electionTimeoutMillis", 4000))
                .append(
                        "members",
                        IntStream.range(0, size)
                                .mapToObj(i -> new Document("_id", i)
                                        .append("host", members.get(i).address())
                                        .append("priority", i == 0 ? 2 : 1))
                                .toList());
        try (MongoClient first = connect(members.getFirst(), "", "")) {
            first.getDatabase("admin").runCommand(new Document("replSetInitiate", configuration));
        }
        awaitPrimary(members.getFirst());
        return members;
    }

    /** A client that knew a member before its restart may write to it before it is elected. */
    public void awaitPrimary(MongoProcess member) {
        try (MongoClient client = connect(member, "", "")) {
            MongoDatabase database = client.getDatabase("admin");
            Waiting.until(
                    "a primary",
                    MongoProcess.PATIENCE,
                    () -> database.runCommand(new Document("hello", 1)).getBoolean("isWritablePrimary"));
        }
    }

    private MongoProcess start(String program, String name, String... role) throws IOException {
        List<String> options = new ArrayList<>(List.of(role));
        options.add("--keyFile=" + keyFile);
        if (program.equals("mongod")) {
            options.addAll(setup.serverOptions);
        }
        processes.add(new MongoProcess(programs.resolve(program), folder.resolve(name), options));
        return processes.getLast();
    }

    private MongoClient connect(MongoProcess member, String user, String secret) {
        return setup.clients.open(
                "mongodb://" + member.address() + "/?directConnection=true" + setup.clientOptions, user, secret);
    }

    private static MongoClient plainClient(String uri, String user, String password) {
        MongoClientSettings.Builder settings = MongoClientSettings.builder()
                .applyConnectionString(new ConnectionString(uri))
                .readConcern(ReadConcern.MAJORITY);
        if (!user.isEmpty()) {
            settings.credential(MongoCredential.createCredential(user, "admin", password.toCharArray()));
        }
        return MongoClients.create(settings.build());
    }

    /** With all rights, to that member alone. */
    public MongoClient connect(MongoProcess member) {
        return connect(member, "root", password);
    }

    private Document user(String name, List<?> roles) {
        return new Document("createUser", name).append("pwd", password).append("roles", roles);
    }

    /** All users have the same password. */
    public void createUser(String name, List<?> roles) {
        command(user(name, roles));
    }

    /** The members of the replica set, or the router. */
    public List<MongoProcess> entrances() {
        return entrances;
    }

    public String uri() {
        return entrances.stream().map(MongoProcess::address).collect(joining(",", "mongodb://", "/?appName=nifi-cdc"))
                + setup.clientOptions;
    }

    public String password() {
        return password;
    }

    /** With all rights. It stays open. */
    public MongoClient admin() {
        return admin;
    }

    public Document command(Document command) {
        return admin.getDatabase("admin").runCommand(command);
    }

    public MongoCollection<BsonDocument> collection(TableId table) {
        return admin.getDatabase(table.schema()).getCollection(table.name(), BsonDocument.class);
    }

    public void createWithPostImages(TableId table) {
        admin.getDatabase(table.schema())
                .runCommand(new Document("create", table.name())
                        .append("changeStreamPreAndPostImages", new Document("enabled", true)));
    }

    /** The driver tries a transaction again after a conflict or an election. */
    public Traffic traffic(long seed, Duration pause, BiConsumer<ClientSession, Random> transaction) {
        return new Traffic(seed, pause, random -> {
            try (ClientSession session = admin.startSession()) {
                return session.withTransaction(() -> {
                    transaction.accept(session, random);
                    return true;
                });
            }
        });
    }

    @Override
    public String system() {
        return "mongodb";
    }

    /** Comparisons look for tables and columns by the source's names. */
    @Override
    public Map<String, String> parameters() {
        return Map.of(
                "MongoDB Connection URI",
                uri(),
                "MongoDB Username",
                USER,
                "MongoDB Password",
                password,
                "Object Identifier Resolution",
                "CASE_SENSITIVE");
    }

    public BsonTimestamp logEnd() {
        return command(new Document("listDatabases", 1).append("nameOnly", true))
                .get("operationTime", BsonTimestamp.class);
    }

    @Override
    public Predicate<String> endOfLog() {
        BsonTimestamp end = logEnd();
        return position -> {
            String[] parts = position.split("/");
            return new BsonTimestamp(Integer.parseUnsignedInt(parts[0]), Integer.parseUnsignedInt(parts[1]))
                            .compareTo(end)
                    >= 0;
        };
    }

    @Override
    public List<Comparison> compare(Copy copy, List<TableId> tables)
            throws SQLException, IOException, InterruptedException {
        return MongoComparison.of(this, copy, tables);
    }

    @Override
    public Traffic openShop() {
        return new MongoShop(this).open();
    }

    @Override
    public void close() {
        admin.close();
        processes.forEach(MongoProcess::close);
    }

    /** Opens the administrator's clients. A server that wants TLS needs more than the driver takes from a URI. */
    @FunctionalInterface
    public interface Clients {
        MongoClient open(String uri, String user, String password);
    }
}
