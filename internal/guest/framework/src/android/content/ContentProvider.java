package android.content;

import android.content.pm.ProviderInfo;
import android.content.res.Configuration;
import android.database.Cursor;
import android.net.Uri;
import android.os.Bundle;

/** A provider is created as its process starts. Only that process can call it. */
public abstract class ContentProvider implements ComponentCallbacks2 {
    private Context mContext;

    public abstract boolean onCreate();

    public abstract Cursor query(Uri uri, String[] projection, String selection, String[] arguments, String order);

    public abstract String getType(Uri uri);

    public abstract Uri insert(Uri uri, ContentValues values);

    public abstract int delete(Uri uri, String selection, String[] arguments);

    public abstract int update(Uri uri, ContentValues values, String selection, String[] arguments);

    public Bundle call(String method, String argument, Bundle extras) {
        return null;
    }

    public final Context getContext() {
        return mContext;
    }

    public void attachInfo(Context context, ProviderInfo info) {
        mContext = context;
        onCreate();
    }

    @Override
    public void onConfigurationChanged(Configuration configuration) {}

    @Override
    public void onLowMemory() {}

    @Override
    public void onTrimMemory(int level) {}
}
