package io.nificdc.connectors.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.api.support.Utf8Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Applies a partial JSON update to the document before it. Only the containers along the update's paths are parsed.
 */
public final class JsonDiffs {
    private static final int REPLACE = 0;
    private static final int INSERT = 1;
    private static final int REMOVE = 2;
    private static final int MAX_LEGS = 100;
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Pattern LEG = Pattern.compile(
            "(?s)\\.(?<quoted>\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.(?<plain>[^.\\[]++)|\\[(?:(?<index>\\d{1,9})|last(?:-(?<back>\\d{1,9}))?)]");

    /** MySQL orders the keys of an object by length, and then by their bytes. */
    private static final Comparator<byte[]> SHORTEST_FIRST =
            Comparator.<byte[]>comparingInt(key -> key.length).thenComparing(Arrays::compareUnsigned);

    /** A JSON value, which stays in its stored form until a path leads through it. */
    private static final class Node {
        final int type;
        final ByteCursor stored;

        @Nullable
        Map<byte[], Node> members;

        @Nullable
        List<Node> elements;

        Node(int type, ByteCursor stored) {
            this.type = type;
            this.stored = stored;
        }

        static Node of(ByteCursor document) {
            return new Node(document.unsignedByte(), document);
        }
    }

    /**
     * The remaining budget for parsing containers. Damaged data with overlapping offsets could otherwise take any
     * amount of work.
     */
    private long bytesLeft;

    private JsonDiffs(long storedBytes) {
        this.bytesLeft = storedBytes;
    }

    public static void append(ByteCursor before, ByteCursor diffs, Utf8Buffer text) {
        if (diffs.remaining() == 0) {
            JsonText.append(before, text);
            return;
        }
        long size = (long) before.remaining() + diffs.remaining();
        JsonDiffs patcher = new JsonDiffs(size);
        Node root = Node.of(before);
        while (diffs.remaining() > 0) {
            int operation = diffs.unsignedByte();
            String path = diffs.utf8(diffs.packed());
            Node value = operation == REMOVE ? null : Node.of(diffs.take(diffs.packed()));
            require(operation <= REMOVE && path.startsWith("$"));
            root = path.length() == 1 ? required(value) : patcher.apply(root, operation, path, value);
        }
        print(root, new JsonText(text, size), text, 0);
    }

    private Node apply(Node root, int operation, String path, @Nullable Node value) {
        Matcher leg = LEG.matcher(path).region(1, path.length());
        Node node = root;
        for (int legs = 1; ; legs++) {
            require(legs <= MAX_LEGS && leg.lookingAt());
            takeApart(node);
            if (leg.end() == path.length()) {
                change(node, leg, operation, value);
                return root;
            }
            node = required(child(node, leg));
            leg.region(leg.end(), path.length());
        }
    }

    private static @Nullable Node child(Node parent, Matcher leg) {
        if (leg.group().startsWith(".")) {
            return required(parent.members).get(key(leg));
        }
        List<Node> elements = required(parent.elements);
        int index = index(leg, elements);
        return index >= 0 && index < elements.size() ? elements.get(index) : null;
    }

    private static void change(Node parent, Matcher leg, int operation, @Nullable Node value) {
        require(child(parent, leg) != null || operation == INSERT);
        if (leg.group().startsWith(".")) {
            required(parent.members).compute(key(leg), (key, old) -> value);
            return;
        }
        List<Node> elements = required(parent.elements);
        int index = Math.clamp(index(leg, elements), 0, elements.size());
        switch (operation) {
            case REPLACE -> elements.set(index, required(value));
            case INSERT -> elements.add(index, required(value));
            default -> elements.remove(index);
        }
    }

    private static byte[] key(Matcher leg) {
        try {
            return (leg.group("plain") != null ? leg.group("plain") : JSON.readValue(leg.group("quoted"), String.class))
                    .getBytes(UTF_8);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("damaged data: the path of a JSON diff", e);
        }
    }

    private static int index(Matcher leg, List<Node> elements) {
        return leg.group("index") != null
                ? Integer.parseInt(leg.group("index"))
                : elements.size() - 1 - Integer.parseInt(Objects.toString(leg.group("back"), "0"));
    }

    private void takeApart(Node node) {
        if (node.members != null || node.elements != null) {
            return;
        }
        require(node.type <= JsonMembers.LARGE_ARRAY);
        JsonMembers stored = new JsonMembers(node.type, node.stored);
        Map<byte[], Node> members = new TreeMap<>(SHORTEST_FIRST);
        List<Node> elements = new ArrayList<>();
        for (long i = 0; i < stored.count(); i++) {
            int type = stored.nextType();
            Node child = new Node(type, stored.value(type));
            if (stored.isObject()) {
                ByteCursor key = stored.nextKey();
                bytesLeft -= key.remaining();
                members.put(key.copy(key.remaining()), child);
            } else {
                elements.add(child);
            }
            require(--bytesLeft >= 0);
        }
        node.members = stored.isObject() ? members : null;
        node.elements = stored.isObject() ? null : elements;
    }

    private static void print(Node node, JsonText printer, Utf8Buffer text, int depth) {
        if (node.members != null) {
            String separator = "";
            text.append('{');
            for (Map.Entry<byte[], Node> member : node.members.entrySet()) {
                text.append(separator);
                printer.key(new ByteCursor(member.getKey()));
                print(member.getValue(), printer, text, depth + 1);
                separator = ", ";
            }
            text.append('}');
        } else if (node.elements != null) {
            text.append('[');
            for (int i = 0; i < node.elements.size(); i++) {
                text.append(i == 0 ? "" : ", ");
                print(node.elements.get(i), printer, text, depth + 1);
            }
            text.append(']');
        } else {
            printer.value(node.type, node.stored, depth);
        }
    }

    private static <T> T required(@Nullable T part) {
        require(part != null);
        return requireNonNull(part);
    }

    private static void require(boolean fits) {
        if (!fits) {
            throw new IllegalArgumentException("a partial JSON update does not fit the document before it");
        }
    }
}
