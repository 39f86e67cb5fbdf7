package android.content.res;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import patchproof.Api;
import patchproof.guest.Channel;
import patchproof.guest.ResourceTable;

/** Reads files and resource tables from APKs. As on a device, the path that was added last is searched first. */
public final class AssetManager {
    private final ArrayList<String> mPaths = new ArrayList<String>();
    /** As on a device, an APK stays readable after it has been deleted. */
    private final ArrayList<ZipFile> mArchives = new ArrayList<ZipFile>();
    private final ArrayList<ResourceTable> mTables = new ArrayList<ResourceTable>();
    /** Android 4.4 ignores the table of a path that is added after the tables were first read. */
    private int mTablePathLimit = Integer.MAX_VALUE;
    private int mParsedPathCount;
    @Api(to = 27)
    private Object[] mStringBlocks;

    public synchronized int addAssetPath(String path) {
        if (new File(path).isDirectory()) {
            throw Channel.exitWithMissingApi("android.content.res.AssetManager.addAssetPath of a directory");
        }
        if (!mPaths.contains(path)) {
            try {
                mArchives.add(new ZipFile(path));
            } catch (IOException e) {
                return 0;
            }
            mPaths.add(path);
        }
        return mPaths.indexOf(path) + 1;
    }

    @Api(to = 27)
    final void ensureStringBlocks() {
        loadTables();
    }

    /** Marks the moment at which a device reads the tables. They are parsed here at the first lookup. */
    synchronized void loadTables() {
        if (Channel.api < Channel.LOLLIPOP) {
            mTablePathLimit = Math.min(mTablePathLimit, mPaths.size());
        }
    }

    synchronized List<ResourceTable> getTables() {
        try {
            for (; mParsedPathCount < Math.min(mPaths.size(), mTablePathLimit); mParsedPathCount++) {
                byte[] table = readEntry(mArchives.get(mParsedPathCount), "resources.arsc");
                if (table != null) {
                    mTables.add(new ResourceTable(table));
                }
            }
        } catch (IOException e) {
            throw Channel.exitWithMissingApi("the resources of an APK that cannot be read");
        }
        return new ArrayList<ResourceTable>(mTables);
    }

    public InputStream open(String name, int accessMode) throws IOException {
        return open(name);
    }

    public InputStream open(String name) throws IOException {
        InputStream in = openEntry("assets/".concat(name));
        if (in == null) {
            throw new FileNotFoundException(name);
        }
        return in;
    }

    /** Returns null if no APK has entryName. */
    synchronized InputStream openEntry(String entryName) throws IOException {
        for (int i = mPaths.size() - 1; i >= 0; i--) {
            byte[] content = readEntry(mArchives.get(i), entryName);
            if (content != null) {
                return new ByteArrayInputStream(content);
            }
        }
        return null;
    }

    private static byte[] readEntry(ZipFile archive, String entryName) throws IOException {
        ZipEntry entry = archive.getEntry(entryName);
        return entry == null ? null : readAll(archive.getInputStream(entry));
    }

    public synchronized String[] list(String directory) throws IOException {
        String prefix = directory.isEmpty() ? "assets/" : "assets/" + directory + "/";
        Set<String> names = new TreeSet<String>();
        for (ZipFile zip : mArchives) {
            for (Enumeration<? extends ZipEntry> entries = zip.entries(); entries.hasMoreElements(); ) {
                String name = entries.nextElement().getName();
                if (name.startsWith(prefix) && !name.equals(prefix)) {
                    int slash = name.indexOf('/', prefix.length());
                    names.add(name.substring(prefix.length(), slash < 0 ? name.length() : slash));
                }
            }
        }
        return names.toArray(new String[names.size()]);
    }

    private static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        for (int count; (count = in.read(buffer)) > 0; ) {
            content.write(buffer, 0, count);
        }
        return content.toByteArray();
    }
}
