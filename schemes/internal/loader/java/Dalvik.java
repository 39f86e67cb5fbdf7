package patchproof.loader;

import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import patchproof.probe.Members;

/** Dalvik's ClassObject and Method, as vm/oo/Object.h lays them out in Android 4.4. */
final class Dalvik {
    private static final int CLASS_FLAGS = 32;
    private static final int CLASS_DIRECT_METHODS = 100;
    private static final int CLASS_VIRTUAL_METHODS = 108;
    private static final int PREVERIFIED = 1 << 16;
    private static final int METHOD_FLAGS = 4;
    private static final int METHOD_INDEX = 8;
    private static final int METHOD_BYTES = 56;

    private final Memory memory;

    Dalvik() throws ReflectiveOperationException {
        memory = new Memory();
    }

    void clearPreverified(Class<?> type) throws ReflectiveOperationException {
        memory.put(type, CLASS_FLAGS, memory.get(type, CLASS_FLAGS) & ~PREVERIFIED);
    }

    /** Overwrites the target, but for its index in the vtable. */
    void replace(Member target, Member replacement) throws ReflectiveOperationException {
        long to = getAddress(target);
        int index = memory.peek(to + METHOD_INDEX) & 0xffff;
        memory.copy(getAddress(replacement), to, METHOD_BYTES);
        memory.poke(to + METHOD_INDEX, memory.peek(to + METHOD_INDEX) & ~0xffff | index);
    }

    /** Makes a static method, whose parameters begin with any receiver, run the original's code. */
    void preserve(Member original, Member backup) throws ReflectiveOperationException {
        long to = getAddress(backup);
        memory.copy(getAddress(original), to, METHOD_BYTES);
        memory.poke(to + METHOD_FLAGS, memory.peek(to + METHOD_FLAGS) | Modifier.STATIC);
    }

    /**
     * A replaced method names its replacement's class, and reflection finds a method by its index in
     * that class's tables (methodToSlot). So that class gets the target's tables once it has served.
     */
    void shareTables(Class<?> target, Class<?> replacement) throws ReflectiveOperationException {
        memory.put(replacement, CLASS_DIRECT_METHODS, memory.get(target, CLASS_DIRECT_METHODS));
        memory.put(replacement, CLASS_VIRTUAL_METHODS, memory.get(target, CLASS_VIRTUAL_METHODS));
    }

    /** See dvmSlotToMethod. */
    private long getAddress(Member method) throws ReflectiveOperationException {
        int slot = (Integer) Members.get(method, "slot");
        int tableOffset = slot < 0 ? CLASS_DIRECT_METHODS : CLASS_VIRTUAL_METHODS;
        long table = memory.get(method.getDeclaringClass(), tableOffset) & 0xffffffffL;
        return table + (long) METHOD_BYTES * (slot < 0 ? -(slot + 1) : slot);
    }
}
