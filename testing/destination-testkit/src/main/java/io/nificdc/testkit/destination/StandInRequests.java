package io.nificdc.testkit.destination;

import io.nificdc.standin.StandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.StringUtils;

/** Ways to watch and disturb the requests that the stand-in gets. */
public final class StandInRequests {
    private StandInRequests() {}

    /** What is sent from now on. */
    public static List<String> recorded(StandIn standIn) {
        List<String> sent = new CopyOnWriteArrayList<>();
        standIn.interfere(request -> {
            sent.add(request.text());
            return null;
        });
        return sent;
    }

    /** The SQL among requests. */
    public static List<String> statements(List<String> sent) {
        return sent.stream().filter(text -> !text.startsWith("/")).toList();
    }

    /** Interferes with the next request that holds the text. The result tells whether one has come. */
    public static AtomicBoolean once(StandIn standIn, String text, StandIn.Interference interference) {
        AtomicBoolean came = new AtomicBoolean();
        standIn.interfere(request ->
                request.text().contains(text) && !came.getAndSet(true) ? interference.before(request) : null);
        return came;
    }

    /** Fills with the mode of each file that is put in a stage, and after a space that of its folder. */
    public static List<String> modesOfUploads(StandIn standIn) {
        List<String> modes = new CopyOnWriteArrayList<>();
        standIn.interfere(request -> {
            String uploaded = StringUtils.substringBetween(request.text(), "PUT 'file://", "'");
            if (uploaded != null) {
                Path file = Path.of(uploaded);
                modes.add(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)) + " "
                        + PosixFilePermissions.toString(Files.getPosixFilePermissions(file.getParent())));
            }
            return null;
        });
        return modes;
    }
}
