package io.nificdc.connectors.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.nificdc.api.error.UnavailableException;
import io.nificdc.api.source.DamagedLogException;
import java.io.EOFException;
import java.util.regex.Pattern;

/** Tells a damaged log from a transient error. The server uses one error code for everything that it cannot send. */
final class LogErrors {
    private static final int CANNOT_SEND = 1236;
    private static final int SAME_ID_IN_MARIADB = 4052;
    private static final Pattern SAME_ID = Pattern.compile("same server_(uuid|id)");

    private LogErrors() {}

    /** Classifies a failure. An {@link IllegalArgumentException} means that data could not be decoded. */
    static RuntimeException of(String what, Exception cause) {
        String why =
                cause instanceof EOFException ? "the server closed the connection" : String.valueOf(cause.getMessage());
        String message = what + ": " + why;
        int code = cause instanceof ServerException refusal ? refusal.getErrorCode() : 0;
        if (code == SAME_ID_IN_MARIADB
                || (code == CANNOT_SEND && SAME_ID.matcher(why).find())) {
            return new UnavailableException(
                    message + ". So another reader uses the same server id. The next connection takes a new one",
                    cause);
        }
        return code == CANNOT_SEND || cause instanceof IllegalArgumentException
                ? new DamagedLogException(message, cause)
                : new UnavailableException(message, cause);
    }
}
