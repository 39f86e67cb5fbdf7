package java.util.jar;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;

public class Manifest {
    private final Attributes main = new Attributes();
    private final Map<String, Attributes> entries = new HashMap<>();

    public Manifest(InputStream in) throws IOException {
        String text = new String(patchproof.builtin.Streams.readAll(in)).replace("\r\n", "\n").replace("\n ", "");
        Attributes section = main;
        for (String line : text.split("\n")) {
            int colon = line.indexOf(": ");
            if (line.isEmpty()) {
                section = null;
            } else if (colon < 0 || section == null && !line.regionMatches(true, 0, "Name: ", 0, 6)) {
                throw new IOException("Invalid manifest line: " + line);
            } else if (section == null) {
                entries.put(line.substring(colon + 2), section = new Attributes());
            } else {
                section.putValue(line.substring(0, colon), line.substring(colon + 2));
            }
        }
    }

    public Attributes getMainAttributes() { return main; }

    public Attributes getAttributes(String entry) { return entries.get(entry); }

    public Map<String, Attributes> getEntries() { return entries; }
}
