package dalvik.system;

import java.nio.ByteBuffer;
import patchproof.Api;

@Api(from = 26)
public final class InMemoryDexClassLoader extends BaseDexClassLoader {
    public InMemoryDexClassLoader(ByteBuffer[] dexFiles, ClassLoader parent) { super(dexFiles, parent); }

    public InMemoryDexClassLoader(ByteBuffer dexFile, ClassLoader parent) { this(new ByteBuffer[] {dexFile}, parent); }
}
