package android.content.res;

import android.app.ActivityThread;
import android.graphics.drawable.DrawableInflater;
import android.util.DisplayMetrics;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import patchproof.Api;
import patchproof.guest.Channel;
import patchproof.guest.ResourceTable;
import patchproof.guest.ResourceTable.Entry;
import patchproof.guest.ResourceTable.Value;

/** Strings, numbers, arrays, plurals and raw files. It has no layouts, drawables, dimensions or themes. */
public class Resources {
    public static class NotFoundException extends RuntimeException {
        public NotFoundException() {}

        public NotFoundException(String message) {
            super(message);
        }
    }

    private static final int PLATFORM_PACKAGE_ID = 1, MAX_REFERENCE_DEPTH = 20;
    private static final int QUANTITY_OTHER = 0x1000004, QUANTITY_ONE = 0x1000006;

    @Api(to = 23)
    AssetManager mAssets;
    @Api(from = 24)
    private ResourcesImpl mResourcesImpl;
    @Api(from = 24)
    ClassLoader mClassLoader;
    /** A device creates it with the first drawable. */
    @Api(from = 24)
    private DrawableInflater mDrawableInflater;

    private final Configuration mConfiguration = new Configuration();
    private final DisplayMetrics mMetrics = new DisplayMetrics();

    public Resources(AssetManager assets, DisplayMetrics metrics, Configuration configuration) {
        assets.loadTables();
        if (Channel.api >= Channel.NOUGAT) {
            mResourcesImpl = new ResourcesImpl(assets);
        } else {
            mAssets = assets;
        }
    }

    /** Returns the resources of the app whose class loader is loader. */
    public static Resources createForApp(AssetManager assets, ClassLoader loader) {
        Resources resources = new Resources(assets, null, null);
        if (Channel.api >= Channel.NOUGAT) {
            resources.mClassLoader = loader;
        }
        return resources;
    }

    @Api(from = 24)
    public ResourcesImpl getImpl() {
        return mResourcesImpl;
    }

    public final AssetManager getAssets() {
        return Channel.api >= Channel.NOUGAT ? mResourcesImpl.mAssets : mAssets;
    }

    public Configuration getConfiguration() {
        return mConfiguration;
    }

    public DisplayMetrics getDisplayMetrics() {
        return mMetrics;
    }

    /** An app cannot change a Configuration, which has no fields here. */
    public void updateConfiguration(Configuration configuration, DisplayMetrics metrics) {}

    private static NotFoundException newNotFoundException(String kind, int id) {
        return new NotFoundException(kind + " ID #0x" + Integer.toHexString(id));
    }

    private Entry findEntry(String kind, int id) {
        if (id >>> 24 == PLATFORM_PACKAGE_ID) {
            throw Channel.exitWithMissingApi("the platform's resources");
        }
        Entry found = null;
        for (ResourceTable table : getAssets().getTables()) {
            Entry entry = table.entries.get(id);
            if (entry != null && found != null) { // the rules for that differ between releases
                throw Channel.exitWithMissingApi("two resource tables with one id in an AssetManager");
            }
            found = entry != null ? entry : found;
        }
        if (found == null) {
            throw newNotFoundException(kind, id);
        }
        return found;
    }

    /** Returns the entry of id, or the one that it references. */
    private Entry resolveEntry(String kind, int id) {
        for (int depth = 0, next = id; depth < MAX_REFERENCE_DEPTH; depth++) {
            Entry entry = findEntry(kind, next);
            if (entry.hasUnknownQualifier()) {
                throw Channel.exitWithMissingApi("resource qualifiers other than the language and the API level");
            } else if (entry.value == null || entry.value.type != ResourceTable.TYPE_REFERENCE) {
                return entry;
            }
            next = entry.value.data;
        }
        throw newNotFoundException(kind, id);
    }

    private Value resolveValue(String kind, int id) {
        Value value = resolveEntry(kind, id).value;
        if (value == null) {
            throw newNotFoundException(kind, id);
        }
        return value;
    }

    private Map<Integer, Value> resolveItems(String kind, int id) {
        Map<Integer, Value> items = resolveEntry(kind, id).items;
        if (items == null) {
            throw newNotFoundException(kind, id);
        }
        return items;
    }

    private Value resolveItem(Value item) {
        return item.type == ResourceTable.TYPE_REFERENCE ? resolveValue("Resource", item.data) : item;
    }

    private static String requireText(Value value) {
        if (value.text == null) {
            throw Channel.exitWithMissingApi("the conversion of a resource value to a string");
        }
        return value.text;
    }

    private static boolean isInteger(Value value) {
        return value.type >= ResourceTable.TYPE_FIRST_INT && value.type <= ResourceTable.TYPE_LAST_INT;
    }

    public String getString(int id) {
        return requireText(resolveValue("String resource", id));
    }

    public String getString(int id, Object... arguments) {
        return String.format(Locale.US, getString(id), arguments);
    }

    public CharSequence getText(int id) {
        Value value = resolveValue("String resource", id);
        if (value.isStyled) {
            throw Channel.exitWithMissingApi("android.text.SpannedString");
        }
        return requireText(value);
    }

    public String getQuantityString(int id, int quantity) {
        Map<Integer, Value> items = resolveItems("Plural resource", id);
        Value item = items.get(quantity == 1 && items.containsKey(QUANTITY_ONE) ? QUANTITY_ONE : QUANTITY_OTHER);
        if (item == null) {
            throw newNotFoundException("Plural resource", id);
        }
        return requireText(resolveItem(item));
    }

    public String getQuantityString(int id, int quantity, Object... arguments) {
        return String.format(Locale.US, getQuantityString(id, quantity), arguments);
    }

    public String[] getStringArray(int id) {
        List<String> texts = new ArrayList<String>();
        for (Value item : resolveItems("String array resource", id).values()) {
            texts.add(resolveItem(item).text);
        }
        return texts.toArray(new String[texts.size()]);
    }

    public int[] getIntArray(int id) {
        Map<Integer, Value> items = resolveItems("Int array resource", id);
        int[] numbers = new int[items.size()];
        int index = 0;
        for (Value item : items.values()) {
            Value value = resolveItem(item);
            numbers[index++] = isInteger(value) ? value.data : 0;
        }
        return numbers;
    }

    public int getInteger(int id) {
        Value value = resolveValue("Resource", id);
        if (!isInteger(value)) {
            throw new NotFoundException("Resource ID #0x" + Integer.toHexString(id) + " type #0x"
                    + Integer.toHexString(value.type) + " is not valid");
        }
        return value.data;
    }

    public boolean getBoolean(int id) {
        return getInteger(id) != 0;
    }

    public int getColor(int id) {
        if (resolveValue("Resource", id).text != null) {
            throw Channel.exitWithMissingApi("android.content.res.ColorStateList");
        }
        return getInteger(id);
    }

    public InputStream openRawResource(int id) {
        try {
            InputStream in = getAssets().openEntry(requireText(resolveValue("Resource", id)));
            if (in != null) {
                return in;
            }
        } catch (IOException e) {
            throw Channel.exitWithMissingApi("the resources of an APK that cannot be read");
        }
        throw newNotFoundException("File from resource", id);
    }

    /** name has the form [package:][type/]entry. Returns 0 if there is no such resource. */
    public int getIdentifier(String name, String defaultType, String defaultPackage) {
        int colon = name.indexOf(':'), slash = name.indexOf('/');
        String packageName = colon < 0 ? defaultPackage : name.substring(0, colon);
        String typeName = slash <= colon ? defaultType : name.substring(colon + 1, slash);
        String entryName = name.substring(Math.max(colon, slash) + 1);
        if ("android".equals(packageName)) {
            throw Channel.exitWithMissingApi("the platform's resources");
        }
        for (ResourceTable table : getAssets().getTables()) {
            for (Map.Entry<Integer, Entry> candidate : table.entries.entrySet()) {
                Entry entry = candidate.getValue();
                if (!entry.name.equals(entryName) || !entry.typeName.equals(typeName)) {
                    continue;
                } else if (entry.packageName.equals(packageName)) {
                    return candidate.getKey();
                } else if (ActivityThread.currentPackageName().equals(packageName)) {
                    // A trial's package name is generated after its table was compiled.
                    throw Channel.exitWithMissingApi("android.content.res.Resources.getIdentifier in a renamed app");
                }
            }
        }
        return 0;
    }

    public String getResourceEntryName(int id) {
        return findEntry("Unable to find resource", id).name;
    }

    public String getResourceTypeName(int id) {
        return findEntry("Unable to find resource", id).typeName;
    }

    public String getResourcePackageName(int id) {
        return findEntry("Unable to find resource", id).packageName;
    }

    public String getResourceName(int id) {
        return getResourcePackageName(id) + ":" + getResourceTypeName(id) + "/" + getResourceEntryName(id);
    }
}
