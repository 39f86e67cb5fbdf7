package android.database;

import java.io.Closeable;

public interface Cursor extends Closeable {
    int getCount();

    boolean moveToPosition(int position);

    boolean moveToFirst();

    boolean moveToNext();

    int getColumnIndex(String name);

    int getColumnIndexOrThrow(String name);

    String getString(int column);

    int getInt(int column);

    long getLong(int column);

    @Override
    void close();
}
