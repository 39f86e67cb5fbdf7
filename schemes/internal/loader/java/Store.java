package patchproof.loader;

import android.content.Context;
import java.io.File;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import patchproof.probe.Files;

/**
 * Stores each patch in a directory of its own, and switches to a new one atomically. An upgraded app has another base
 * id, and so finds none. A process leases the directory that it has loaded and the one that it is writing.
 */
final class Store {
    private static final String VERSION_PREFIX = "v";
    private static final String LOADED = ".loaded";
    private static final String DRAFT = ".draft";

    final File root;
    private final Context context;
    private final File pointer;
    /** Each file is named by a pid and LOADED or DRAFT, and contains the name of a directory. */
    private final File leases;

    Store(Context context) {
        this.context = context;
        root = new File(context.getFilesDir(), "patches/" + Stamp.getBaseId());
        pointer = new File(root, "current");
        leases = new File(root, "leases");
    }

    /** Returns the directory of the patch to load, or null. */
    File getCurrent() {
        String name = Streams.readText(pointer);
        return name == null ? null : new File(root, name);
    }

    /** Creates and leases a directory with an unused name, since a runtime caches code by its path. */
    File createDraft() throws IOException {
        for (long number = System.currentTimeMillis(); ; number++) {
            File directory = new File(root, VERSION_PREFIX + number);
            Streams.write(getLease(DRAFT), directory.getName());
            if (directory.mkdir()) {
                return directory;
            } else if (!directory.exists()) {
                throw new IOException("cannot create " + directory);
            }
        }
    }

    /** Makes draft the current patch. */
    void publish(File draft) throws IOException {
        Streams.write(pointer, draft.getName());
    }

    /** Ends the lease of createDraft, and deletes the draft unless it was published. */
    void releaseDraft() {
        getLease(DRAFT).delete();
        deleteUnused();
    }

    /** Keeps directory while this process runs, which may still open a library or a resource in it. */
    void retain(File directory) throws IOException {
        Streams.write(getLease(LOADED), directory.getName());
    }

    void withdraw() {
        pointer.delete();
    }

    /** Deletes every patch that is neither current nor leased by a running process. */
    void deleteUnused() {
        // In this order, a draft that another process publishes concurrently is unlisted, leased or current.
        File[] files = listChildren(root);
        Set<File> used = listLeased();
        used.add(getCurrent());
        for (File file : files) {
            if (file.getName().startsWith(VERSION_PREFIX) && !used.contains(file)) {
                Files.delete(file);
            }
        }
        deleteOtherBases();
    }

    void deleteOtherBases() {
        for (File other : listChildren(root.getParentFile())) {
            if (!other.equals(root)) {
                Files.delete(other);
            }
        }
    }

    /** Returns the directories that running processes lease, and deletes the leases of all other processes. */
    private Set<File> listLeased() {
        Set<File> leased = new HashSet<File>();
        File[] files = listChildren(leases);
        Set<String> pids = files.length == 0 ? null : Processes.listPids(context);
        for (File lease : files) {
            if (pids.contains(lease.getName().substring(0, lease.getName().indexOf('.')))) {
                leased.add(new File(root, String.valueOf(Streams.readText(lease))));
            } else {
                lease.delete();
            }
        }
        return leased;
    }

    private File getLease(String suffix) {
        return new File(leases, Processes.getOwnPid() + suffix);
    }

    private static File[] listChildren(File directory) {
        File[] children = directory.listFiles();
        return children == null ? new File[0] : children;
    }
}
