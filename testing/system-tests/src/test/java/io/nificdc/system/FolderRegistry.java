package io.nificdc.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.nifi.registry.flow.AbstractFlowRegistryClient;
import org.apache.nifi.registry.flow.BucketLocation;
import org.apache.nifi.registry.flow.FlowLocation;
import org.apache.nifi.registry.flow.FlowRegistryBucket;
import org.apache.nifi.registry.flow.FlowRegistryClient;
import org.apache.nifi.registry.flow.FlowRegistryClientConfigurationContext;
import org.apache.nifi.registry.flow.FlowVersionLocation;
import org.apache.nifi.registry.flow.RegisterAction;
import org.apache.nifi.registry.flow.RegisteredFlow;
import org.apache.nifi.registry.flow.RegisteredFlowSnapshot;
import org.apache.nifi.registry.flow.RegisteredFlowSnapshotMetadata;

/**
 * Stands in for NiFi's Git registry clients, whose NARs are not at hand. As in those, a top-level folder is a bucket, a
 * JSON file is a flow, and all metadata comes from the path. Commit n is the folder commits/n in NiFi's own.
 */
public final class FolderRegistry extends AbstractFlowRegistryClient {
    private static final Path COMMITS = Path.of("commits");

    /** Packs this class as a NAR. */
    static Path nar(Path folder) throws IOException {
        Path contents = folder.resolve("registry");
        Path libraries = Files.createDirectories(contents.resolve("META-INF/bundled-dependencies"));
        for (Class<?> needed : List.of(ObjectMapper.class, JsonParser.class, JsonProperty.class)) {
            FileUtils.copyURLToFile(
                    needed.getProtectionDomain().getCodeSource().getLocation(),
                    libraries.resolve(needed.getSimpleName() + ".jar").toFile());
        }
        String name = FolderRegistry.class.getName();
        String file = name.replace('.', '/') + ".class";
        FileUtils.copyURLToFile(
                FolderRegistry.class.getResource("/" + file),
                contents.resolve(file).toFile());
        FileUtils.write(
                contents.resolve("META-INF/services/" + FlowRegistryClient.class.getName())
                        .toFile(),
                name,
                UTF_8);
        return Nars.pack(contents, "folder-registry");
    }

    @Override
    public RegisteredFlowSnapshot getFlowContents(
            FlowRegistryClientConfigurationContext context, FlowVersionLocation location) throws IOException {
        Path file =
                COMMITS.resolve(Path.of(location.getVersion(), location.getBucketId(), location.getFlowId() + ".json"));
        RegisteredFlowSnapshot snapshot = new ObjectMapper().readValue(file.toFile(), RegisteredFlowSnapshot.class);
        snapshot.setBucket(getBucket(context, location));
        snapshot.setFlow(getFlow(context, location));
        snapshot.setSnapshotMetadata(metadata(location, location.getVersion()));
        snapshot.setLatest(getLatestVersion(context, location).orElseThrow().equals(location.getVersion()));
        return snapshot;
    }

    @Override
    public FlowRegistryBucket getBucket(FlowRegistryClientConfigurationContext context, BucketLocation location) {
        FlowRegistryBucket bucket = new FlowRegistryBucket();
        bucket.setIdentifier(location.getBucketId());
        bucket.setName(location.getBucketId());
        return bucket;
    }

    @Override
    public RegisteredFlow getFlow(FlowRegistryClientConfigurationContext context, FlowLocation location) {
        RegisteredFlow flow = new RegisteredFlow();
        flow.setBranch(location.getBranch());
        flow.setBucketIdentifier(location.getBucketId());
        flow.setBucketName(location.getBucketId());
        flow.setIdentifier(location.getFlowId());
        flow.setName(location.getFlowId());
        return flow;
    }

    @Override
    public Set<RegisteredFlowSnapshotMetadata> getFlowVersions(
            FlowRegistryClientConfigurationContext context, FlowLocation location) {
        return Stream.of(COMMITS.toFile().list())
                .map(commit -> metadata(location, commit))
                .collect(toSet());
    }

    @Override
    public Optional<String> getLatestVersion(FlowRegistryClientConfigurationContext context, FlowLocation location) {
        return Stream.of(COMMITS.toFile().list()).max(Comparator.naturalOrder());
    }

    private static RegisteredFlowSnapshotMetadata metadata(FlowLocation location, String commit) {
        RegisteredFlowSnapshotMetadata metadata = new RegisteredFlowSnapshotMetadata();
        metadata.setBranch(location.getBranch());
        metadata.setBucketIdentifier(location.getBucketId());
        metadata.setFlowIdentifier(location.getFlowId());
        metadata.setVersion(commit);
        return metadata;
    }

    @Override
    public boolean isStorageLocationApplicable(FlowRegistryClientConfigurationContext context, String location) {
        return true;
    }

    @Override
    public Set<FlowRegistryBucket> getBuckets(FlowRegistryClientConfigurationContext context, String branch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Set<RegisteredFlow> getFlows(FlowRegistryClientConfigurationContext context, BucketLocation location) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RegisteredFlow registerFlow(FlowRegistryClientConfigurationContext context, RegisteredFlow flow) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RegisteredFlow deregisterFlow(FlowRegistryClientConfigurationContext context, FlowLocation location) {
        throw new UnsupportedOperationException();
    }

    @Override
    public RegisteredFlowSnapshot registerFlowSnapshot(
            FlowRegistryClientConfigurationContext context, RegisteredFlowSnapshot snapshot, RegisterAction action) {
        throw new UnsupportedOperationException();
    }
}
