package patchproof.loader;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.Checksum;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import patchproof.probe.Files;

/** Moves data of any size through a small buffer. */
final class Streams {
    static final int BUFFER_BYTES = 16384;

    private Streams() {}

    /** Copies the stream to its end, and closes it. */
    static void copy(InputStream in, OutputStream out) throws IOException {
        try {
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                out.write(buffer, 0, count);
            }
        } finally {
            in.close();
        }
    }

    /** Replaces the file with an empty one. */
    static FileOutputStream create(File file) throws IOException {
        file.getParentFile().mkdirs();
        file.delete();
        return new FileOutputStream(file);
    }

    static void save(InputStream in, File file) throws IOException {
        FileOutputStream out = create(file);
        try {
            copy(in, out);
        } finally {
            out.close();
        }
    }

    /** Adds the file from an offset on to the sum, and returns its value. */
    static long updateChecksum(File file, int from, Checksum sum) throws IOException {
        InputStream in = new FileInputStream(file);
        try {
            in.skip(from);
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                sum.update(buffer, 0, count);
            }
            return sum.getValue();
        } finally {
            in.close();
        }
    }

    static InputStream open(ZipFile zip, String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new IOException(zip.getName() + " has no " + name);
        }
        return zip.getInputStream(entry);
    }

    /** Opens the dex that a diff of this name starts from: the APK's of the same name, or else its first. */
    static InputStream openOldDex(ZipFile apk, String name) throws IOException {
        return open(apk, apk.getEntry(name) != null ? name : formatDexName(0));
    }

    static String[] readLines(ZipFile zip, String name) throws IOException {
        String text = readText(open(zip, name));
        return text.isEmpty() ? new String[0] : text.split("\n");
    }

    static String readText(InputStream in) throws IOException {
        return new String(Files.read(in), "UTF-8");
    }

    /** Returns the file's text, or null if it cannot be read. */
    static String readText(File file) {
        try {
            return file.exists() ? readText(new FileInputStream(file)) : null;
        } catch (IOException deletedMeanwhile) {
            return null;
        }
    }

    static void write(File file, String text) throws IOException {
        Files.write(file, text.getBytes("UTF-8"));
    }

    /** The name that an APK gives its dex with this index. */
    static String formatDexName(int index) {
        return index == 0 ? "classes.dex" : "classes" + (index + 1) + ".dex";
    }
}
