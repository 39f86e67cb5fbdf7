package patchproof.loader;

import android.os.Build;
import java.lang.reflect.Method;
import patchproof.probe.Members;

/** Copies a whole ArtMethod, so that nothing depends on its layout. */
final class Art {
    private static final int OBJECT_HEADER_BYTES = 8;

    private Art() {}

    /** The distance between these methods is the size of an ArtMethod. Their modifiers are rare. */
    private static final class AdjacentMethods {
        protected static final strictfp void first() {}

        protected static final strictfp void second() {}
    }

    static void replace(Method target, Method replacement) throws ReflectiveOperationException {
        Memory memory = new Memory();
        Object from = Members.get(replacement, "artMethod");
        Object to = Members.get(target, "artMethod");
        if (Build.VERSION.SDK_INT >= 23) {
            long size = getAddress("second") - getAddress("first");
            int flags = AdjacentMethods.class.getDeclaredMethod("first").getModifiers();
            requireFlags(memory, getAddress("first"), size, flags);
            memory.copy((Long) from, (Long) to, size);
            return;
        }
        // Before Android 6 an ArtMethod is an object on the heap.
        int size = (Integer) Members.get(from.getClass(), "objectSize");
        for (int offset = OBJECT_HEADER_BYTES; offset < size; offset += 4) {
            memory.put(to, offset, memory.get(from, offset));
        }
    }

    /** Vendors change the runtime, so the memory must show what reflection knows before it is overwritten. */
    private static void requireFlags(Memory memory, long address, long size, int flags)
            throws ReflectiveOperationException {
        for (int offset = 0; offset < size; offset += 4) {
            if ((memory.peek(address + offset) & 0xffff) == flags) {
                return;
            }
        }
        throw new NoSuchFieldException("no access flags in the runtime's method structure");
    }

    private static long getAddress(String name) throws ReflectiveOperationException {
        return (Long) Members.get(AdjacentMethods.class.getDeclaredMethod(name), "artMethod");
    }
}
