package java.net;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import patchproof.builtin.Host;

/** Only the file: and jar:file: addresses that class loaders give to resources. */
public final class URL implements Serializable {
    private final String address;

    public URL(String address) throws MalformedURLException {
        if (!address.startsWith("file:") && !address.startsWith("jar:file:")) {
            throw Host.lacks("java.net.URL for " + address);
        }
        this.address = address;
    }

    public String getProtocol() { return address.substring(0, address.indexOf(':')); }

    public String getFile() { return address.substring(address.indexOf(':') + 1); }

    public String getPath() { return getFile(); }

    public InputStream openStream() throws IOException {
        if (address.startsWith("file:")) {
            return new FileInputStream(getFile());
        }
        int split = address.indexOf("!/");
        ZipFile archive = new ZipFile(address.substring("jar:file:".length(), split));
        ZipEntry entry = archive.getEntry(address.substring(split + 2));
        if (entry == null) {
            throw new FileNotFoundException(address);
        }
        return archive.getInputStream(entry);
    }

    public String toString() { return address; }
}
