package patchproof.guest;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A parsed resources.arsc, for a device whose locale is en-US. The layout is that of ResourceTypes.h. */
public final class ResourceTable {
    public static final int TYPE_REFERENCE = 1, TYPE_STRING = 3, TYPE_FIRST_INT = 0x10, TYPE_LAST_INT = 0x1f;

    private static final int CHUNK_STRING_POOL = 1, CHUNK_PACKAGE = 0x200, CHUNK_TYPE = 0x201;
    private static final int TYPE_SPARSE = 1, TYPE_OFFSET16 = 2, ENTRY_COMPLEX = 1, ENTRY_COMPACT = 8;
    private static final int POOL_UTF8 = 0x100;
    /** Offsets in ResTable_config. */
    private static final int CONFIG_LANGUAGE = 8, CONFIG_COUNTRY = 10, CONFIG_SDK_VERSION = 24;
    private static final int ENGLISH = 'e' | 'n' << 8, UNITED_STATES = 'U' | 'S' << 8;
    /** Results of rankConfiguration. */
    private static final int MISMATCH = -1, UNKNOWN = Integer.MAX_VALUE;

    /** A Res_value. text is set if type is TYPE_STRING. */
    public static final class Value {
        public int type, data;
        public String text;
        public boolean isStyled;
    }

    /** The variant of a resource that matches the device best. It has a value, or items if it is an array or plural. */
    public static final class Entry {
        public String packageName, typeName, name;
        public Value value;
        public Map<Integer, Value> items;
        private int rank;

        /** Whether the choice of the variant depends on the screen, or on another property that the guest lacks. */
        public boolean hasUnknownQualifier() {
            return rank == UNKNOWN;
        }
    }

    public final Map<Integer, Entry> entries = new HashMap<Integer, Entry>();
    private final byte[] data;
    private int valuePool;

    public ResourceTable(byte[] data) {
        this.data = data;
        for (int chunk : listChildChunks(0)) {
            if (readShort(chunk) == CHUNK_STRING_POOL) {
                valuePool = chunk;
            } else if (readShort(chunk) == CHUNK_PACKAGE) {
                for (int child : listChildChunks(chunk)) {
                    if (readShort(child) == CHUNK_TYPE) {
                        readType(chunk, child);
                    }
                }
            }
        }
    }

    private int readShort(int offset) {
        return data[offset] & 0xff | (data[offset + 1] & 0xff) << 8;
    }

    private int readInt(int offset) {
        return readShort(offset) | readShort(offset + 2) << 16;
    }

    private int skipHeader(int chunk) {
        return chunk + readShort(chunk + 2);
    }

    private List<Integer> listChildChunks(int parent) {
        List<Integer> children = new ArrayList<Integer>();
        for (int child = skipHeader(parent); child < parent + readInt(parent + 4); child += readInt(child + 4)) {
            if (readInt(child + 4) < 8) {
                throw Channel.exitWithMissingApi("a corrupt resource table");
            }
            children.add(child);
        }
        return children;
    }

    private String readString(int pool, int index) {
        int offset = pool + readInt(pool + 20) + readInt(skipHeader(pool) + 4 * index);
        if ((readInt(pool + 16) & POOL_UTF8) != 0) {
            offset += data[offset] < 0 ? 2 : 1; // the length in UTF-16 units
            boolean isLong = data[offset] < 0;
            int length = isLong ? (data[offset] & 0x7f) << 8 | data[offset + 1] & 0xff : data[offset];
            return new String(data, offset + (isLong ? 2 : 1), length);
        }
        int length = readShort(offset);
        return length < 0x8000 ? readChars(offset + 2, length)
                : readChars(offset + 4, (length & 0x7fff) << 16 | readShort(offset + 2));
    }

    private String readChars(int offset, int length) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = (char) readShort(offset + 2 * i);
        }
        return new String(chars);
    }

    /** A higher rank wins: the locale takes precedence over the API level. */
    private int rankConfiguration(int config) {
        int language = readShort(config + CONFIG_LANGUAGE), country = readShort(config + CONFIG_COUNTRY);
        int sdkVersion = readShort(config + CONFIG_SDK_VERSION);
        if (language != 0 && language != ENGLISH || sdkVersion > Channel.api) {
            return MISMATCH;
        } else if (country != 0 && country != UNITED_STATES) {
            return Channel.api < Channel.NOUGAT ? MISMATCH : UNKNOWN; // later levels fall back to another region
        }
        for (int offset = 4; offset < readInt(config); offset += 2) {
            boolean isKnown = offset == CONFIG_LANGUAGE || offset == CONFIG_COUNTRY || offset == CONFIG_SDK_VERSION;
            if (!isKnown && readShort(config + offset) != 0) {
                return UNKNOWN;
            }
        }
        return (language != 0 ? 1 << 16 : 0) + (country != 0 ? 1 << 17 : 0) + sdkVersion;
    }

    private void readType(int packageChunk, int chunk) {
        int typeId = data[chunk + 8] & 0xff, flags = data[chunk + 9], rank = rankConfiguration(chunk + 20);
        String packageName = readChars(packageChunk + 12, 128);
        packageName = packageName.substring(0, packageName.concat("\0").indexOf(0));
        String typeName = readString(packageChunk + readInt(packageChunk + 268), typeId - 1);
        int keyPool = packageChunk + readInt(packageChunk + 276), offsets = skipHeader(chunk);
        for (int i = 0; rank != MISMATCH && i < readInt(chunk + 12); i++) {
            int index = i, offset;
            if ((flags & TYPE_SPARSE) != 0) {
                index = readShort(offsets + 4 * i);
                offset = 4 * readShort(offsets + 4 * i + 2);
            } else if ((flags & TYPE_OFFSET16) != 0) {
                offset = readShort(offsets + 2 * i) == 0xffff ? -1 : 4 * readShort(offsets + 2 * i);
            } else {
                offset = readInt(offsets + 4 * i);
            }
            int id = readInt(packageChunk + 8) << 24 | typeId << 16 | index;
            Entry best = entries.get(id);
            if (offset >= 0 && (best == null || best.rank < rank)) {
                Entry entry = readEntry(chunk + readInt(chunk + 16) + offset, keyPool);
                entry.packageName = packageName;
                entry.typeName = typeName;
                entry.rank = rank;
                entries.put(id, entry);
            }
        }
    }

    private Entry readEntry(int offset, int keyPool) {
        Entry entry = new Entry();
        int size = readShort(offset), flags = readShort(offset + 2);
        if ((flags & ENTRY_COMPACT) != 0) {
            entry.name = readString(keyPool, size);
            entry.value = readValue(offset);
            return entry;
        }
        entry.name = readString(keyPool, readInt(offset + 4));
        if ((flags & ENTRY_COMPLEX) == 0) {
            entry.value = readValue(offset + size);
            return entry;
        }
        entry.items = new LinkedHashMap<Integer, Value>();
        for (int i = 0; i < readInt(offset + 12); i++) {
            int item = offset + size + 12 * i;
            entry.items.put(readInt(item), readValue(item + 4));
        }
        return entry;
    }

    private Value readValue(int offset) {
        Value value = new Value();
        value.type = data[offset + 3];
        value.data = readInt(offset + 4);
        if (value.type == TYPE_STRING) {
            value.text = readString(valuePool, value.data);
            value.isStyled = value.data < readInt(valuePool + 12);
        }
        return value;
    }
}
