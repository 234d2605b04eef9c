package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.JsonValues;
import io.nificdc.api.topic.MaskException;
import io.nificdc.api.topic.Masks;
import io.nificdc.api.topic.Partition;
import io.nificdc.api.topic.Payload;
import io.nificdc.api.topic.RecordFormat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which edits of the transforms loosen them, and which fields a mask nearly names. */
class MaskRulesTest {
    private static final String TOPIC = "orders";
    private static final String PREDICATES = """
            predicates.flagged.type=HasHeaderKey
            predicates.flagged.name=flag
            predicates.ours.type=TopicNameMatches
            predicates.ours.pattern=ord.*
            predicates.theirs.type=TopicNameMatches
            predicates.theirs.pattern=payments
            """;

    /** Steps such as "MaskField$Value fields=card" have + between them, and get the aliases t0, t1 and so on. */
    private static TransformConfig lines(String chain, String released) {
        String[] steps = StringUtils.split(chain, '+');
        StringBuilder text = new StringBuilder(PREDICATES + "released=" + released + "\ntransforms=")
                .append(IntStream.range(0, steps.length).mapToObj(i -> "t" + i).collect(joining(",")));
        for (int i = 0; i < steps.length; i++) {
            for (String setting : StringUtils.split("type=" + steps[i].strip())) {
                text.append("\ntransforms.t" + i + "." + setting);
            }
        }
        return TransformConfig.parse(text.toString());
    }

    /** The values are the topic's newest records. */
    private static String refusal(TransformConfig earlier, TransformConfig later, String... values) {
        Masks.Sample sample = reader -> {
            Stream.of(values).map(value -> entry(value, Map.of())).forEach(reader);
            return values.length;
        };
        return refusal(() -> new TopicMasks(later, TOPIC, sample).requireCovers(earlier.text()));
    }

    private static RecordFormat.Entry entry(String value, Map<String, Object> headers) {
        Payload content = Payload.of(JsonValues.check(value.getBytes(UTF_8)));
        return new RecordFormat.Entry(new Partition(TOPIC, 0), 0, 0, Payload.of(null), content, headers);
    }

    private static String refusal(Runnable check) {
        try {
            check.run();
            return "";
        } catch (MaskException e) {
            return e.reason();
        }
    }

    /** All that would be stored of the record, or why nothing is. */
    private static String outcome(TransformConfig lines, String value, Map<String, Object> headers) {
        try {
            return Transforms.of(lines)
                    .apply(entry(value, headers))
                    .map(entry -> entry.key().content() + " "
                            + new String(JsonValues.print(entry.value().content()), UTF_8) + entry.headers())
                    .orElse("");
        } catch (MaskException | BadRecordException e) {
            return e.getMessage();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MaskField$Value fields=card,ssn                   | MaskField$Value fields=ssn                                    | card
            MaskField$Value fields=card                       | MaskField$Key fields=card                                     | card
            MaskField$Value fields=card                       | MaskField$Value fields=card predicate=flagged                 | card
            MaskField$Value fields=card                       | MaskField$Value fields=card predicate=theirs                  | card
            MaskField$Value fields=card predicate=flagged     | MaskField$Value fields=card predicate=flagged negate=true     | card
            MaskField$Value fields=card                       | ValueToKey fields=card + MaskField$Value fields=card          | card
            MaskField$Value fields=card                       | ReplaceField$Value renames=card:c + MaskField$Value fields=card | card
            Flatten$Value + MaskField$Value fields=user.ssn   | MaskField$Value fields=user.ssn                               | user.ssn
            ReplaceField$Key exclude=ssn                      | ''                                                            | ssn
            ReplaceField$Value include=id                     | ReplaceField$Value include=id,ssn                             | t0
            ExtractField$Value field=after                    | ''                                                            | t0
            DropHeaders headers=token                         | ''                                                            | token
            Filter predicate=flagged                          | DropHeaders headers=flag + Filter predicate=flagged           | t0
            ValueToKey fields=id                              | ''                                                            | t0
            """)
    void anEditThatLoosensIsRefusedUntilItsAdviceIsFollowed(String before, String after, String released) {
        assertThat(refusal(lines(before, ""), lines(after, "other"))).endsWith("released=" + released);
        assertThat(refusal(lines(before, ""), lines(after, released))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MaskField$Value fields=card                   | Cast$Value spec=id:string + ReplaceField$Value exclude=ssn,card + Flatten$Value | ''
            MaskField$Value fields=card                   | org.apache.kafka.connect.transforms.MaskField$Value fields=card replacement=x   | ''
            MaskField$Value fields=card                   | MaskField$Value fields=card predicate=ours                                      | ''
            MaskField$Value fields=card predicate=flagged | MaskField$Value fields=card                                                     | ''
            MaskField$Value fields=card predicate=theirs  | ''                                                                              | ''
            ReplaceField$Value include=id,name            | ReplaceField$Value include=id                                                   | ''
            ReplaceField$Value include=id                 | ReplaceField$Value include=id,name                                              | name
            Flatten$Value + Cast$Value spec=id:string     | ''                                                                              | ''
            """)
    void anyOtherEditIsTaken(String before, String after, String released) {
        assertThat(refusal(lines(before, ""), lines(after, released))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            MaskField$Value fields=emial         | {"email":"secret"}              | email
            ReplaceField$Value exclude=SSN       | {"ssn":"secret"}                | ssn
            MaskField$Value fields=card          | {"card":"x","Card":"secret"}    | Card
            MaskField$Value fields="card"        | {"card":"secret"}               | card
            MaskField$Value fields=$.card        | {"card":"secret"}               | card
            MaskField$Value fields=card;ssn      | {"ssn":"secret"}                | ssn
            MaskField$Value fields=user.ssn      | {"user":{"ssn":"secret"}}       | user.ssn
            ReplaceField$Value exclude=card      | {"lines":[{"card":"secret"}]}   | lines.card
            DropHeaders headers=Token            | {}                              | token
            MaskField$Value fields=emial + MaskField$Value fields=email predicate=theirs | {"email":"secret"} | email
            """)
    void aFieldThatAMaskNearlyNamesIsHeldUntilItIsReleased(String chain, String value, String meant) {
        Map<String, Object> headers = Map.of("token", "secret");
        assertThat(outcome(lines(chain, ""), value, headers))
                .contains("did you mean " + meant + "?")
                .endsWith("released=" + meant)
                .doesNotContain("secret");
        assertThat(outcome(lines(chain, meant), value, headers)).contains("secret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MaskField$Value fields=card                                   | {"card":"secret","cart":"open"}
            MaskField$Value fields=card                                   | {"id":"open","cart":null}
            MaskField$Value fields=emial + ReplaceField$Value exclude=email | {"id":"open","email":"secret"}
            Flatten$Value + MaskField$Value fields=user.ssn               | {"id":"open","user":{"ssn":"secret"}}
            MaskField$Value fields=user.ssn + ReplaceField$Value exclude=user | {"id":"open","user":{"ssn":"secret"}}
            """)
    void aMaskThatFitsOrWhoseFieldIsAbsentHoldsNothing(String chain, String value) {
        assertThat(outcome(lines(chain, ""), value, Map.of()))
                .contains("open")
                .doesNotContain("secret", "did you mean");
    }

    @Test
    void aReleaseThatOnlyAcceptedAChangeDoesNotCountAgain() {
        String both = "Flatten$Value + MaskField$Value fields=card,email";
        TransformConfig accepted = lines(both, "card,email");
        TransformConfig loosened = lines("Flatten$Value + MaskField$Value fields=card", "card,email");
        assertThat(refusal(lines("MaskField$Value fields=card,email", ""), accepted))
                .isEmpty();
        assertThat(refusal(accepted, accepted)).isEmpty();
        assertThat(refusal(accepted, loosened))
                .contains("no longer keeps out the field email.", "take email out of released")
                .endsWith("released=email");

        TransformConfig between = lines(both, "card");
        assertThat(refusal(accepted, between)).isEmpty();
        assertThat(refusal(between, loosened)).isEmpty();
    }

    @Test
    void aReleaseThatStoodBesideAnIncludeListDoesNotWidenIt() {
        TransformConfig before = lines("ReplaceField$Value include=id", "ssn");
        assertThat(refusal(before, lines("ReplaceField$Value include=id,ssn", "ssn")))
                .endsWith("released=t0");
        assertThat(refusal(before, lines("ReplaceField$Value include=id,ssn", "t0")))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MaskField$Value fields=card predicate=theirs | ''          | released=orders:card
            MaskField$Value fields=card predicate=theirs | card        | released=orders:card
            MaskField$Value fields=card predicate=theirs | orders:card | ''
            MaskField$Value fields=card                  | ''          | ''
            """)
    void aTopicIsHeldToTheMasksOfAnotherInItsTable(String chain, String released, String advice) {
        String earlier =
                lines("MaskField$Value fields=card predicate=theirs", released).text();
        TopicMasks masks = new TopicMasks(lines(chain, released), TOPIC, reader -> 0);
        assertThat(StringUtils.substringAfterLast(refusal(() -> masks.requireCoversTopic("payments", earlier)), ' '))
                .isEqualTo(advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            MaskField$Value fields=emial    | {"email":"secret"}        | Add email to that transform | MaskField$Value fields=emial,email
            MaskField$Value fields=emial    | {"email":"secret"}        | did you mean email?         | MaskField$Value fields=email
            MaskField$Value fields=card;ssn | {"ssn":"secret"}          | did you mean ssn?           | MaskField$Value fields=card,ssn
            MaskField$Value fields=ssn      | {"user":{"ssn":"secret"}} | did you mean user.ssn?      | Flatten$Value + MaskField$Value fields=user.ssn
            MaskField$Value fields=user.ssn | {"user":{"ssn":"secret"}} | did you mean user.ssn?      | Flatten$Value + MaskField$Value fields=user.ssn
            MaskField$Value fields=card,ssn | {"user":{"ssn":"secret"}} | exclude user with ReplaceField$Value right after | MaskField$Value fields=card,ssn + ReplaceField$Value exclude=user
            MaskField$Value fields=card,ssn | {"user":{"ssn":"secret"}} | add Flatten$Value and then a mask for user.ssn after all | MaskField$Value fields=card,ssn + Flatten$Value + MaskField$Value fields=user.ssn
            MaskField$Value fields=user.ssn | {"user":{"ssn":"secret"}} | add Flatten$Value and then a mask for user.ssn after all | MaskField$Value fields=user.ssn + Flatten$Value + MaskField$Value fields=user.ssn
            MaskField$Value fields=ssn      | {"all":[{"ssn":"secret"}]} | right after that transform, or let it in | MaskField$Value fields=ssn + ReplaceField$Value exclude=all
            """)
    void theAdviceOnAMissedFieldWorksAtOnce(String faulty, String value, String advice, String mended) {
        assertThat(outcome(lines(faulty, ""), value, Map.of())).contains(advice);
        assertThat(refusal(lines(faulty, ""), lines(mended, ""), value)).isEmpty();
        assertThat(outcome(lines(mended, ""), value, Map.of()))
                .startsWith("null {")
                .doesNotContain("secret");
    }

    @Test
    void aFieldOfALikeNameIsNoTypoIfTheTopicHasItOrHasNoRecords() {
        TransformConfig before = lines("MaskField$Value fields=phone1", "");
        TransformConfig after = lines("MaskField$Value fields=phone2", "");
        assertThat(refusal(before, after, "{}", "{\"phone1\":1,\"phone2\":2}")).endsWith("released=phone1");
        assertThat(refusal(before, after)).endsWith("released=phone1");
        assertThat(refusal(lines("MaskField$Value fields=phone1,phone2", ""), after, "{}"))
                .endsWith("released=phone1");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"users":{"ada":{"ssn":"secret"}}}   | users.*.ssn
            {"ada@example.com":{"ssn":"secret"}} | *.ssn
            """)
    void theKeysOfAMapStayOutOfTheMessage(String value, String shown) {
        String chain = "MaskField$Value fields=ssn";
        assertThat(outcome(lines(chain, ""), value, Map.of()))
                .endsWith("released=" + shown)
                .doesNotContain("ada", "Flatten");
        assertThat(outcome(lines(chain, shown), value, Map.of())).contains("secret");
    }

    @Test
    void noEditThatIsTakenShowsAValueThatWasKeptOut() {
        List<String> steps = List.of(
                "MaskField$Value fields=card",
                "MaskField$Value fields=user.ssn",
                "ReplaceField$Value exclude=card,email",
                "ReplaceField$Value exclude=user",
                "ReplaceField$Value include=email,user",
                "ReplaceField$Value include=card,email",
                "ReplaceField$Value renames=card:number",
                "ReplaceField$Value exclude=number",
                "Flatten$Value",
                "HoistField$Value field=user",
                "ExtractField$Value field=user",
                "ValueToKey fields=card",
                "HeaderFrom$Value fields=email headers=copy operation=copy",
                "InsertHeader header=flag value.literal=1",
                "DropHeaders headers=flag",
                "DropHeaders headers=token",
                "Filter");
        List<String> conditions =
                List.of("", "", "", " predicate=flagged", " predicate=flagged negate=true", " predicate=theirs");
        String value = "{\"card\":\"#1\",\"email\":\"#2\",\"user\":{\"ssn\":\"#3\"}}";
        Random random = new Random(1);
        int taken = 0;
        List<String> chain = new ArrayList<>();
        for (int round = 0; round < 5000; round++) {
            List<String> edited = new ArrayList<>(chain);
            if (edited.size() > random.nextInt(5)) {
                edited.remove(random.nextInt(edited.size()));
            }
            String step = steps.get(random.nextInt(steps.size()));
            // A transform that came twice could overwrite its own copy of a value, which is no mask.
            if (random.nextBoolean() && edited.stream().noneMatch(other -> other.startsWith(step))) {
                edited.add(random.nextInt(edited.size() + 1), step + conditions.get(random.nextInt(conditions.size())));
            } else if (random.nextBoolean()) {
                Collections.shuffle(edited, random);
            }
            TransformConfig before = lines(String.join("+", chain), "");
            TransformConfig after = lines(String.join("+", edited), "");
            if (refusal(before, after).isEmpty()) {
                taken++;
                for (Map<String, Object> headers :
                        List.of(Map.<String, Object>of(), Map.<String, Object>of("flag", "1", "token", "#4"))) {
                    String shownBefore = outcome(before, value, headers);
                    String shownAfter = outcome(after, value, headers);
                    if (!shownBefore.startsWith("the transform")) {
                        assertThat(Stream.of("#1", "#2", "#3", "#4").filter(shownAfter::contains))
                                .as("%s, then %s", chain, edited)
                                .allMatch(shownBefore::contains);
                    }
                }
            }
            chain = edited;
        }
        assertThat(taken).isGreaterThan(1000);
    }
}
