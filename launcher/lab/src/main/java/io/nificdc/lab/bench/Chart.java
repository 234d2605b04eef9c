package io.nificdc.lab.bench;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Draws the measured rates as an SVG chart, with a bar for each median and a line for its range. */
public final class Chart {
    private static final int WIDTH = 780;
    private static final int LEFT = 230;
    private static final int LONGEST_BAR = 470;
    private static final int LINE = 26;
    private static final Map<String, String> COLOURS = Map.of(
            BaselineComparison.NIFI_CDC,
            "#1f6fb2",
            BaselineComparison.DEBEZIUM,
            "#8a929a",
            BaselineComparison.WITHOUT_START_UP,
            "#c5cad0",
            MongoBenchmarks.BARE_CURSOR,
            "#b9d8b0");

    private final StringBuilder shapes = new StringBuilder();
    private int y = 8;

    private Chart() {}

    public static String of(List<BenchResult> results) {
        double max = results.stream()
                .flatMap(result -> rates(result).values().stream())
                .mapToDouble(BenchResult.Spread::max)
                .max()
                .orElse(1);
        Chart chart = new Chart();
        for (BenchResult result : results) {
            if (!rates(result).isEmpty()) {
                chart.heading(result.title() + ", in rows a second");
                rates(result).forEach((subject, rate) -> chart.bar(subject, rate, LONGEST_BAR / max));
            }
        }
        return String.format(Locale.ROOT, """
            <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="14" fill="#222">
            <rect width="100%%" height="100%%" fill="#fff"/>
            %s</svg>
            """, WIDTH, chart.y + LINE / 2, chart.shapes);
    }

    private static Map<String, BenchResult.Spread> rates(BenchResult result) {
        Map<String, BenchResult.Spread> rates = new LinkedHashMap<>();
        result.figures().forEach((figure, spread) -> {
            if (figure.unit().equals(Units.RATE)) {
                rates.put(figure.subject(), spread);
            }
        });
        return rates;
    }

    private void heading(String text) {
        y += LINE + 8;
        draw("<text x=\"16\" y=\"%d\" font-weight=\"bold\">%s</text>", y - 10, text);
    }

    private void bar(String subject, BenchResult.Spread rate, double scale) {
        draw("<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>", LEFT - 8, y + 15, subject);
        draw(
                "<rect x=\"%d\" y=\"%d\" width=\"%.0f\" height=\"20\" fill=\"%s\"/>",
                LEFT, y, rate.median() * scale, requireNonNull(COLOURS.get(subject)));
        draw(
                "<path d=\"M%.0f %dH%.0f\" stroke=\"#222\" stroke-width=\"2\"/>",
                LEFT + rate.min() * scale, y + 10, LEFT + rate.max() * scale);
        draw(
                "<text x=\"%.0f\" y=\"%d\">%s</text>",
                LEFT + rate.max() * scale + 8, y + 15, BenchResult.format(rate.median()));
        y += LINE;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void draw(String shape, Object... values) {
        shapes.append(String.format(Locale.ROOT, shape, values)).append('\n');
    }
}
