package io.nificdc.services;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.apache.nifi.util.FormatUtils;
import org.w3c.dom.Document;
import org.xml.sax.SAXException;

/**
 * Reads the settings of NiFi's local state provider, in which a standalone NiFi keeps all state. NiFi's API does not
 * tell when that state reaches the disk, but the settings do.
 */
final class LocalStateProvider {
    private static final Duration DEFAULT_INTERVAL = Duration.ofMinutes(2);

    /** NiFi counts each interval from the end of the last sync, which takes time too. */
    private static final Duration MARGIN = Duration.ofSeconds(15);

    private LocalStateProvider() {}

    /**
     * Returns the {@link io.nificdc.engine.state.StateStorage#syncDelay}. NiFi's defaults are assumed if the settings
     * cannot be read.
     */
    static Duration syncDelay(Path nifiProperties) {
        try (InputStream in = Files.newInputStream(nifiProperties)) {
            Properties nifi = new Properties();
            nifi.load(in);
            String file = nifi.getProperty("nifi.state.management.configuration.file", "conf/state-management.xml");
            Document providers = DocumentBuilderFactory.newDefaultInstance()
                    .newDocumentBuilder()
                    .parse(Path.of(file.strip()).toFile());
            String id =
                    nifi.getProperty("nifi.state.management.provider.local", "").strip();
            if (Boolean.parseBoolean(property(providers, id, "Always Sync"))) {
                return Duration.ZERO;
            }
            String interval = property(providers, id, "Checkpoint Interval");
            return MARGIN.plusMillis((long) FormatUtils.getPreciseTimeDuration(interval, TimeUnit.MILLISECONDS));
        } catch (IOException
                | ParserConfigurationException
                | SAXException
                | XPathExpressionException
                | IllegalArgumentException e) {
            return MARGIN.plus(DEFAULT_INTERVAL);
        }
    }

    private static String property(Document providers, String id, String name) throws XPathExpressionException {
        XPath query = XPathFactory.newDefaultInstance().newXPath();
        query.setXPathVariableResolver(variable -> variable.getLocalPart().equals("id") ? id : name);
        return query.evaluate("/*/local-provider[normalize-space(id) = $id]/property[@name = $name]", providers)
                .strip();
    }
}
