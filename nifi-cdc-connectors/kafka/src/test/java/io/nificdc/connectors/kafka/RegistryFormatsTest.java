package io.nificdc.connectors.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import com.google.protobuf.TimestampProto;
import io.nificdc.api.topic.BadRecordException;
import io.nificdc.api.topic.Broker;
import io.nificdc.api.topic.RecordFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Avro and Protobuf, against a stand-in of the registry. */
class RegistryFormatsTest extends TopicTestBase {
    private static final String PLACE =
            "{'type':'record','name':'Place','fields':[{'name':'city','type':'string'}]}".replace('\'', '"');
    private static final String ORDER = """
            {'type':'record','name':'Order','fields':[
              {'name':'id','type':'long'}, {'name':'note','type':['null','string']}, {'name':'place','type':['null','Place']},
              {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},
              {'name':'day','type':{'type':'int','logicalType':'date'}}, {'name':'time','type':{'type':'int','logicalType':'time-millis'}},
              {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}}, {'name':'raw','type':'bytes'},
              {'name':'tags','type':{'type':'array','items':{'type':'enum','name':'Tag','symbols':['A','B']}}},
              {'name':'sizes','type':{'type':'map','values':'float'}}]}""".replace('\'', '"');

    private RegistryStandIn registry;

    @BeforeEach
    void startRegistry() throws IOException {
        registry = new RegistryStandIn();
        parameters.putAll(registry.parameters());
    }

    @AfterEach
    void stopRegistry() {
        registry.close();
    }

    private static byte[] avro(Schema schema, String json) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new GenericDatumWriter<>(schema)
                .write(
                        new GenericDatumReader<>(schema)
                                .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"'))),
                        EncoderFactory.get().directBinaryEncoder(out, null));
        return out.toByteArray();
    }

    private void sendOrder() throws Exception {
        Schema.Parser parser = new Schema.Parser();
        Schema place = parser.parse(PLACE);
        int placeId = registry.register("Place", "AVRO", PLACE);
        int orderId = registry.register("orders-value", "AVRO", ORDER, "Place");
        byte[] order = avro(
                parser.parse(ORDER),
                "{'id':7,'note':null,'place':{'Place':{'city':'Köln'}},'price':'d','day':2,'time':1500,'at':1001,'raw':'hi','tags':['B'],'sizes':{'s':0.1}}");
        producer.send(new ProducerRecord<>(
                        topic,
                        RegistryStandIn.frame(placeId, avro(place, "{'city':'k'}")),
                        RegistryStandIn.frame(orderId, order)))
                .get();
        parameters.putAll(Map.of("Kafka Value Format", "avro", "Kafka Key Format", "Avro"));
    }

    @Test
    void avroWaitsForTheRegistryAndLooksAsInSnowflakesConnector() throws Exception {
        sendOrder();
        registry.down = true;
        start();
        loading.awaitReport("WARNING", "schema registry", "503");
        registry.down = false;
        awaitLoaded();
        assertThat(contents())
                .containsExactly(
                        "{'id':7,'note':null,'place':{'city':'Köln'},'price':1.00,'day':'1970-01-03T00:00:00.000Z','time':'00:00:01.500Z','at':'1001','raw':'aGk=','tags':['B'],'sizes':{'s':0.1}}"
                                .replace('\'', '"'));
        assertThat(rows(copy.asJson("RECORD_METADATA")).getFirst())
                .endsWith("\"key\":{\"city\":\"k\"},\"schema_id\":2,\"key_schema_id\":1}");
        assertThat(loading.reports.toString()).doesNotContain(RegistryStandIn.PASSWORD);
    }

    @ParameterizedTest
    @CsvSource({
        "DUCKDB, 0",
        "SNOWPIPE_STREAMING_CLASSIC, 0",
        "SNOWPIPE_STREAMING_CLASSIC, 2",
        "SNOWPIPE_STREAMING, 3",
        "STAGED_FILES, 0"
    })
    void avrosTypesBecomeThoseOfColumns(String method, int iceberg) throws Exception {
        into(method, iceberg);
        sendOrder();
        start("Enable Schematization", "true");
        awaitLoaded();
        assertThat(columns()).containsKey("NOTE").containsEntry("DAY", "DATE");
        assertThat(rows(Stream.of(
                                copy.asText("ID"),
                                "PRICE",
                                copy.asText("\"DAY\""),
                                copy.asText("\"TIME\""),
                                copy.asText("\"AT\""),
                                copy.asHex("RAW"),
                                copy.asJson("TAGS"))
                        .collect(joining(" || '|' || "))))
                .containsExactly("7|1.00|1970-01-03|00:00:01.5|1970-01-01 00:00:01.001|6869|[\"B\"]");
    }

    @Test
    void whatDoesNotMatchItsSchemaIsBad() {
        int id = registry.register("a", "AVRO", PLACE);
        int nested = registry.register(
                "b",
                "AVRO",
                "{'type':'record','name':'N','fields':[{'name':'n','type':['null','N']}]}".replace('\'', '"'));
        int nulls = registry.register("c", "AVRO", "{'type':'array','items':'null'}".replace('\'', '"'));
        byte[] deep = new byte[1_000_000];
        Arrays.fill(deep, (byte) 2);
        byte[] huge = {-128, -128, -128, -128, 12, 0};
        parameters.put("Kafka Value Format", "Avro");
        try (Broker broker = new Parameters(parameters).broker()) {
            RecordFormat.Decoder decoder = broker.newFormat().values();
            Map.of(
                            "{}".getBytes(UTF_8), "does not begin with a schema id",
                            RegistryStandIn.frame(99, new byte[0]), "no schema at /schemas/ids/99",
                            RegistryStandIn.frame(registry.register("d", "JSON", "{}"), new byte[0]),
                                    "is JSON, and not AVRO",
                            RegistryStandIn.frame(id, new byte[] {2, 'a', 'b'}), "does not match",
                            RegistryStandIn.frame(id, new byte[] {2, -1}), "does not match",
                            RegistryStandIn.frame(id, huge), "does not match",
                            RegistryStandIn.frame(nulls, huge), "does not match",
                            RegistryStandIn.frame(nested, deep), "nests deeper")
                    .forEach((bytes, reason) -> assertThatThrownBy(() -> decoder.decode("s", bytes))
                            .isInstanceOf(BadRecordException.class)
                            .hasMessageContaining(reason));
        }
    }

    @Test
    void anIdMeansTheSchemaOfTheContextThatHasTheTopicsSubject() throws Exception {
        String other = topic + "b";
        KAFKA.createTopic(other, 1);
        String record = "{'type':'record','name':'%s','fields':[{'name':'%s','type':'%s'}]}".replace('\'', '"');
        registry.register("Part", "AVRO", record.formatted("Part", "width", "int"));
        registry.register(":.b:Part", "AVRO", record.formatted("Part", "height", "int"));
        int id = registry.register(topic + "-value", "AVRO", record.formatted("R", "door", "Part"), "Part");
        registry.register(":.b:" + other + "-value", "AVRO", record.formatted("R", "wall", "Part"), "Part");
        registry.register(":.c:a", "AVRO", "\"int\"");
        registry.register(":.c:" + other + "-key", "AVRO", record.formatted("K", "key", "int"));
        byte[] one = RegistryStandIn.frame(id, new byte[] {2});
        sendBytes(one);
        producer.send(new ProducerRecord<>(other, one, one)).get();

        start(
                "Kafka Value Format",
                "Avro",
                "Kafka Key Format",
                "Avro",
                "Kafka Topics",
                topic + "," + other,
                "Kafka Topic To Table Map",
                other + ":" + topic);

        eventually().until(() -> loading.flushes.size() == 2);
        assertThat(contents()).containsExactlyInAnyOrder("{\"door\":{\"width\":1}}", "{\"wall\":{\"height\":1}}");
        assertThat(rows(member("key"))).containsExactlyInAnyOrder(null, "{\"key\":1}");
    }

    @Test
    void protobufFollowsReferencesAndMessageIndexes() throws Exception {
        FileDescriptorProto places = TextFormat.parse(
                "name:'shop/place.proto' syntax:'proto3' message_type{name:'Place' field{name:'city' number:1 type:TYPE_STRING}}",
                FileDescriptorProto.class);
        FileDescriptorProto orders = TextFormat.parse("""
                name:'orders.proto' syntax:'proto3' dependency:'shop/place.proto' dependency:'google/protobuf/timestamp.proto'
                enum_type{name:'State' value{name:'NEW' number:0} value{name:'PAID' number:1}}
                message_type{name:'Other' field{name:'n' number:1 type:TYPE_INT32}}
                message_type{name:'Order'
                  nested_type{name:'SizesEntry' options{map_entry:true} field{name:'key' number:1 type:TYPE_STRING} field{name:'value' number:2 type:TYPE_UINT32}}
                  field{name:'order_id' number:1 type:TYPE_UINT64} field{name:'zero' number:2 type:TYPE_INT32}
                  field{name:'state' number:3 type:TYPE_ENUM type_name:'.State'}
                  field{name:'places' number:4 label:LABEL_REPEATED type:TYPE_MESSAGE type_name:'.Place'}
                  field{name:'at' number:5 type:TYPE_MESSAGE type_name:'.google.protobuf.Timestamp'}
                  field{name:'unset' number:6 type:TYPE_MESSAGE type_name:'.Place'}
                  field{name:'sizes' number:7 label:LABEL_REPEATED type:TYPE_MESSAGE type_name:'.Order.SizesEntry'}}""", FileDescriptorProto.class);
        registry.register("shop/place.proto", "PROTOBUF", Base64.getEncoder().encodeToString(places.toByteArray()));
        int id = registry.register(
                "orders-value",
                "PROTOBUF",
                Base64.getEncoder().encodeToString(orders.toByteArray()),
                "shop/place.proto");
        DynamicMessage.Builder order = DynamicMessage.newBuilder(FileDescriptor.buildFrom(orders, new FileDescriptor[] {
                    FileDescriptor.buildFrom(places, new FileDescriptor[0]), TimestampProto.getDescriptor()
                })
                .findMessageTypeByName("Order"));
        TextFormat.merge(
                "order_id:18446744073709551615 state:PAID places{city:'Ulm'} at{seconds:1 nanos:1500000} sizes{key:'s' value:4294967295}",
                order);
        sendBytes(RegistryStandIn.frame(
                id, ArrayUtils.addAll(new byte[] {2, 2}, order.build().toByteArray())));
        sendBytes(RegistryStandIn.frame(id, new byte[] {0, 8, 5}));
        sendBytes(RegistryStandIn.frame(id, new byte[] {0, 16, 5}));
        start("Kafka Value Format", "Protobuf");
        loading.awaitReport("offset 2", "fields of Other");
        assertThat(contents())
                .containsExactly(
                        "{'order_id':18446744073709551615,'zero':0,'state':'PAID','places':[{'city':'Ulm'}],'at':'1001.5','unset':null,'sizes':{'s':4294967295}}"
                                .replace('\'', '"'),
                        "{\"n\":5}");

        execute("DROP TABLE $t");
        start("Enable Schematization", "true");
        loading.awaitReport("offset 2");
        assertThat(rows("ORDER_ID || ' ' || \"AT\""))
                .containsExactly("18446744073709551615 1970-01-01 00:00:01.0015", null);
    }
}
