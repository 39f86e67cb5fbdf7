package android.content;

import android.app.ActivityThread;
import android.database.Cursor;
import android.net.Uri;
import android.os.Bundle;
import patchproof.guest.Channel;

/** Calls the providers of this process. As on Android, such a call is direct and marshals nothing. */
public class ContentResolver {
    public ContentResolver(Context context) {}

    public final Cursor query(Uri uri, String[] projection, String selection, String[] arguments, String order) {
        return getProvider(uri).query(uri, projection, selection, arguments, order);
    }

    public final Bundle call(Uri uri, String method, String argument, Bundle extras) {
        return getProvider(uri).call(method, argument, extras);
    }

    public final String getType(Uri uri) {
        return getProvider(uri).getType(uri);
    }

    public final int delete(Uri uri, String selection, String[] arguments) {
        return getProvider(uri).delete(uri, selection, arguments);
    }

    private static ContentProvider getProvider(Uri uri) {
        ContentProvider provider = ActivityThread.currentActivityThread().findLocalProvider(uri.getAuthority());
        if (provider == null) {
            throw Channel.exitWithMissingApi("android.content.ContentResolver, for " + uri + " of another process");
        }
        return provider;
    }
}
