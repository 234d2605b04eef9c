package io.nificdc.engine.simulation;

import io.nificdc.api.destination.ControlStore;
import io.nificdc.api.destination.Destination;
import io.nificdc.api.destination.MergeCommitter;
import io.nificdc.api.destination.ReplicatedTables;
import io.nificdc.api.destination.Staging;
import io.nificdc.api.destination.StatusSink;
import io.nificdc.api.destination.TableAdmin;
import io.nificdc.api.source.ChangeLog;
import io.nificdc.api.source.SnapshotBarrier;
import io.nificdc.api.source.Source;
import io.nificdc.api.source.SourceCatalog;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The moments just before and after a call to the outside, at which anything can happen. */
@FunctionalInterface
interface FaultPoints {
    Set<String> LOCAL_CALLS = Set.of(
            "uri",
            "valueRange",
            "close",
            "declaration",
            "serverId",
            "bytes",
            "estimatedRows",
            "write",
            "rows",
            "within",
            "lastCommit",
            "isDrained");

    /** The parts of a source or a destination, whose calls go to the outside too. */
    Map<String, Class<?>> PARTS = Map.of(
            "catalog",
            SourceCatalog.class,
            "log",
            ChangeLog.class,
            "barrier",
            SnapshotBarrier.class,
            "control",
            ControlStore.class,
            "staging",
            Staging.class,
            "merges",
            MergeCommitter.class,
            "tables",
            ReplicatedTables.class,
            "admin",
            TableAdmin.class,
            "status",
            StatusSink.class);

    void pass(String call);

    default <T> T around(Class<T> type, T target) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    boolean isPart = (type == Source.class || type == Destination.class)
                            && !method.getName().equals("check");
                    FaultPoints seams = isPart || LOCAL_CALLS.contains(method.getName()) ? call -> {} : this;
                    seams.pass(method.getName());
                    Object result;
                    try {
                        result = method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    seams.pass(method.getName());
                    return isPart ? aroundPart(PARTS.get(method.getName()), result) : result;
                }));
    }

    private <T> Object aroundPart(Class<T> type, Object part) {
        if (type == null) {
            return part;
        }
        return part instanceof Optional<?> optional
                ? optional.map(present -> aroundPart(type, present))
                : around(type, type.cast(part));
    }
}
