package patchproof.loader;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.Set;
import java.util.zip.Adler32;

/** Takes classes out of a dex by their class_def entries alone. Their code stays, unreachable. */
final class ClassDefs {
    private static final int CHECKSUM = 8;
    private static final int MAP = 52;
    private static final int CLASS_DEFS = 96;
    private static final int CLASS_DEF_BYTES = 32;
    private static final int MAP_ITEM_BYTES = 12;
    private static final int MAP_CLASS_DEFS = 6;

    private final RandomAccessFile dex;

    private ClassDefs(RandomAccessFile dex) {
        this.dex = dex;
    }

    /** Removes the entries with these indexes, and returns how many are left. */
    static int remove(File file, Set<Integer> indexes) throws IOException {
        RandomAccessFile dex = new RandomAccessFile(file, "rw");
        try {
            ClassDefs defs = new ClassDefs(dex);
            int left = defs.compact(indexes);
            defs.put(CHECKSUM, (int) Streams.updateChecksum(file, CHECKSUM + 4, new Adler32()));
            return left;
        } finally {
            dex.close();
        }
    }

    /** dexopt wants the bytes that fall free zeroed, and the count in the map list too. */
    private int compact(Set<Integer> removed) throws IOException {
        int count = get(CLASS_DEFS);
        int start = get(CLASS_DEFS + 4);
        byte[] table = new byte[count * CLASS_DEF_BYTES];
        int left = 0;
        for (int i = 0; i < count; i++) {
            if (!removed.contains(i)) {
                dex.seek(start + i * CLASS_DEF_BYTES);
                dex.readFully(table, left++ * CLASS_DEF_BYTES, CLASS_DEF_BYTES);
            }
        }
        dex.seek(start);
        dex.write(table);
        put(CLASS_DEFS, left);
        int map = get(MAP);
        for (int item = map + 4, end = item + get(map) * MAP_ITEM_BYTES; item < end; item += MAP_ITEM_BYTES) {
            if (get(item) == MAP_CLASS_DEFS) {
                put(item + 4, left);
            }
        }
        return left;
    }

    private int get(int offset) throws IOException {
        dex.seek(offset);
        return Integer.reverseBytes(dex.readInt());
    }

    private void put(int offset, int value) throws IOException {
        dex.seek(offset);
        dex.writeInt(Integer.reverseBytes(value));
    }
}
