package io.nificdc.engine.simulation;

import java.lang.reflect.InvocationTargetException;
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
            "report",
            "rows",
            "within",
            "lastCommit",
            "isDrained",
            "hasRepeatsAfter",
            "tidy");

    void pass(String call);

    default <T> T around(Class<T> type, T target) {
        return type.cast(java.lang.reflect.Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    FaultPoints seams = LOCAL_CALLS.contains(method.getName()) ? call -> {} : this;
                    seams.pass(method.getName());
                    Object result;
                    try {
                        result = method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                    seams.pass(method.getName());
                    return result;
                }));
    }
}
